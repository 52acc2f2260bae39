"""A loaded problem can be sent to another process."""

import pickle

import pytest

import bayesdec_cli as bayesdec
from bayesdec_cli.files.loading import examples


@pytest.mark.parametrize("name", examples())
def test_every_example_pickles_and_its_errors_keep_their_lines(name):
    path = examples()[name]
    problem = pickle.loads(pickle.dumps(bayesdec.load(path)))
    location = problem.error("a fault", "description").location
    assert location.excerpt.startswith("description:")
    assert location.excerpt == path.read_text("utf-8").splitlines()[location.line - 1]


def test_an_unpickled_problem_can_be_varied_without_its_files(tmp_path):
    (tmp_path / "loss.csv").write_text(",a,b\nstay,0,4\ngo,1,0\n")
    (tmp_path / "p.yaml").write_text("prior: {a: 0.25, b: rest}\nloss: loss.csv\n")
    sent = pickle.dumps(bayesdec.load(tmp_path / "p.yaml"))
    (tmp_path / "loss.csv").unlink()
    assert pickle.loads(sent).origin.vary("prior.a", 0.5).prior.tolist() == [0.5, 0.5]
