"""Which rows of a table are draws, whether it is a file or comes from Python."""

import sys

import numpy as np
import polars as pl
import pytest
from conftest import solved
from pytest import approx

import bayesdec_cli as bayesdec

FIT = """# method = sample (Default)
#     num_samples = 3
#     num_warmup = 2
#     save_warmup = {save}
#     algorithm = hmc (Default)
lp__,accept_stat__,{third},y
{warmup}{comment}0,1,1,1
0,1,1,2
0,1,1,6
"""
WARMUP, ADAPTED = "0,1,1,50\n0,1,1,40\n", "# Adaptation terminated\n"
MEAN_OF_Y = "{draws: d.csv, loss: {a: y, b: 99}}"


def mean_and_count(shell, problem=MEAN_OF_Y):
    answer = shell.json("solve -", problem)
    return answer["expected_loss"]["a"], answer["draws"]


@pytest.fixture(params=["csv", "parquet", "polars", "lazy", "pandas", "arrow", "arrays", "lists"])
def as_draws(request, shell):
    """Turns a mapping of lists into one of the things that `draws` can be."""

    def convert(columns):
        frame = pl.DataFrame(columns, strict=False)
        match request.param:
            case "csv" | "parquet":
                getattr(frame, f"write_{request.param}")("d")
                return "d"
            case "pandas":
                with np.errstate(invalid="ignore"):  # pandas tries -inf as a whole number
                    return pytest.importorskip("pandas").DataFrame(columns).convert_dtypes()
            case "arrow":
                return pytest.importorskip("pyarrow").table(columns)
            case "arrays":
                return {name: np.array(values) for name, values in columns.items()}
            case "lists":
                return {k: np.array(v) if isinstance(v[0], str) else v for k, v in columns.items()}
        return frame.lazy() if request.param == "lazy" else frame

    return convert


@pytest.mark.parametrize(
    ("save", "third", "warmup", "comment"),
    [
        (1, "stepsize__", WARMUP, ADAPTED),
        (0, "stepsize__", WARMUP, ADAPTED),  # the settings deny the warm-up
        (1, "stepsize__", WARMUP, ""),
        (1, "stepsize__", "#NAME?,1,1,50\n\n#note\n0,1,1,40\n", ADAPTED),
        (1, "stepsize__", "", ADAPTED),  # it has been cut out
        (1, "stepsize__", "", ""),
        (1, "z", "", ""),  # a model with no parameters
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_just_the_warmup_is_left_out(shell, save, third, warmup, comment, ending):
    fit = FIT.format(save=save, third=third, warmup=warmup, comment=comment)
    shell.write("d.csv", fit.replace("\n", ending))
    assert mean_and_count(shell) == (3, 3)


def test_generated_quantities_lose_the_warmup_of_their_fit(shell):
    shell.write("fit.csv", FIT.format(save=1, third="stepsize__", warmup=WARMUP, comment=ADAPTED))
    head = "# method = generate_quantities\n#     fitted_params = /moved/fit.csv\ny\n"
    for rows in ("70\n80\n1\n2\n6\n", "1\n2\n6\n"):
        shell.write("d.csv", head + rows)
        assert mean_and_count(shell) == (3, 3)
    shell.write("d.csv", head + "1\n2\n3\n4\n")
    assert "unclear which are draws" in shell.error("solve -", MEAN_OF_Y)


@pytest.mark.parametrize("flags", [[1, 0, 1, 0], [True, False, True, False]])
def test_a_warmup_column_marks_rows(as_draws, flags):
    draws = as_draws({"chain": [0, 0, 1, 1], "warmup": flags, "y": [None, 1, 9, 5]})
    assert solved({"draws": draws, "loss": "L2"})["estimates"] == {
        "y": {"estimate": 3, "expected_loss": 4}
    }


def test_a_quantity_may_be_called_warmup(shell):
    shell.write("d.csv", "warmup,y\n1,1\n2.5,3\n")
    assert mean_and_count(shell) == (2, 2)
    shell.write("d.csv", "warmup,y\n1,1\n0,3\n")
    assert mean_and_count(shell, "{draws: d.csv, loss: {a: warmup, b: 9}}") == (0.5, 2)


def test_log_weights_count_everywhere(as_draws):
    draws = as_draws({"y": [50, 0, 8], ".log_weight": [-np.inf, -900, np.log(3) - 900]})
    assert solved({"draws": draws, "loss": "L2"})["estimates"] == {
        "y": approx({"estimate": 6, "expected_loss": 12})
    }


def test_some_weight_is_needed(shell):
    shell.write("d.csv", "y,.log_weight\n1,-Inf\n2,-Inf\n")
    assert "all 0" in shell.error("solve -", MEAN_OF_Y)


def test_chains_are_parted_and_divergences_counted(as_draws):
    columns = {"chain": ["u", "v"] * 2, "diverging": [True, False, True, False], "y": [1, 2, 3, 4]}
    draws = loaded(as_draws(columns)).draws.fetch(["y"])
    assert (list(draws.columns["y"]), list(draws.chain)) == ([1, 3, 2, 4], [0, 0, 1, 1])
    assert draws.divergent == 2


def loaded(draws):
    return bayesdec.load({"draws": draws})


def test_a_missing_value_is_refused(as_draws):
    with pytest.raises(bayesdec.BayesdecError, match="column y has no value"):
        solved({"draws": as_draws({"x": [1, 2, 3], "y": [1, None, 3]}), "loss": "L2"})


def test_masked_values_are_not_data():
    masked = np.ma.masked_equal([1, -999, 3], -999)
    with pytest.raises(bayesdec.BayesdecError, match="masked values"):
        solved({"draws": {"y": masked}, "loss": "L2"})


def spread(draws, **keys):
    source = bayesdec.load({"draws": draws, **keys}).draws
    names = source.variables()
    return {name: list(source.fetch(names).columns[name]) for name in names}


@pytest.mark.parametrize(
    ("columns", "first", "second"),
    [
        ({".draw": [1, 1, 2, 2], "name": ["a", "b"] * 2}, "y[a]", "y[b]"),
        ({"draw": [1, 1, 2, 2], "school": [7, 8] * 2}, "y[7]", "y[8]"),
        ({"draw": [9, 9, 10, 10], "dose": [0.5, 1.5] * 2}, "y[0.5]", "y[1.5]"),
        ({"chain": [1, 1, 2, 2], "iteration": [1] * 4, "j": [1, 2] * 2}, "y[1]", "y[2]"),
        ({"strategy": ["None", "5-FU"] * 2}, "y[None]", "y[5-FU]"),
        ({"arm": [0, 1] * 2}, "y[0]", "y[1]"),
        ({"case": [1, 1, 2, 2], "variable": ["a", "b"] * 2}, "a", "b"),
        ({"Iteration": [1, 1, 2, 2], "Parameter": ["b[1]", "s"] * 2}, "b[1]", "s"),
        ({".draw": [1, 1, 2, 2], "i": [1, None] * 2, ".variable": ["b", "s"] * 2}, "b[1]", "s"),
    ],
)
def test_long_form_is_spread_out(as_draws, columns, first, second):
    value = "y" if first.startswith("y") else "value"
    draws = as_draws(columns | {value: [1.5, 20.5, 2.5, 21.5]})
    assert spread(draws) == {first: [1.5, 2.5], second: [20.5, 21.5]}


def test_long_form_keeps_chains_weights_and_warm_up(shell):
    rows = [
        f"{chain},{sim},{int(sim == 0)},{sim},{strategy},{cost * sim}"
        for strategy, cost in (("A", 10), ("B", 100))
        for chain in (1, 2)
        for sim in (0, 1, 3)
    ]
    shell.write("d.csv", "\n".join(["chain,sim,warmup,w,strategy,cost", *rows]))
    problem = "draws: d.csv\nweights: w\nloss:\n  a: cost[B] - cost[A]"
    assert mean_and_count(shell, problem) == (approx(90 * (1 + 9) / 4), 4)


def test_a_shuffled_data_frame_of_a_dataset_gives_the_same_draws():
    xarray, random = pytest.importorskip("xarray"), np.random.default_rng(0)
    shapes = {"mu": {}, "theta": {"school": 3}, "b": {"school": 3, "year": 2}}
    fit = xarray.Dataset(
        {
            name: (["chain", "draw", *sizes], random.normal(size=(2, 12, *sizes.values())))
            for name, sizes in shapes.items()
        },
        {"school": list("ABC")},
    )
    long = (
        fit.to_dataframe().sample(frac=1, random_state=0).sort_index(level=0, sort_remaining=False)
    )
    assert spread(long) == spread(fit)
    assert list(loaded(long).draws.fetch(["mu"]).chain) == [0] * 12 + [1] * 12


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ("sim,arm,y\n1,a,1\n1,b,2\n2,a,3\n", "d.csv:4: sim 2 has no row for arm 'b'"),
        ("sim,arm,y\n1,a,1\n1,b,2\n1,b,3\n", "d.csv:4: sim 1 has a second row for arm 'b'"),
        ("sim,y\n1,1.5\n1,2.5\n2,3.5\n2,4.5\n", "d.csv:3: sim 1 has a second row and no column"),
        ("variable,value\na,1\na,2\nb,3\n", "d.csv:3: this draw has no row for variable 'b'"),
        ("sim,arm,y\n1,a,1\n1,b,2\n2,a,\n2,b,4\n", "d.csv:4: column y has no value"),
        ("sim,arm,y,.log_weight\n1,a,1,0\n1,b,2,1\n", "d.csv:3: column .log_weight must be"),
    ],
)
def test_faults_in_long_form_are_located(shell, rows, fault):
    shell.write("d.csv", rows)
    assert fault in shell.error("posterior -", "draws: d.csv")


def test_a_saved_fit_is_read(tmp_path):
    pytest.importorskip("h5netcdf")
    xarray = pytest.importorskip("xarray")
    theta = ("chain", "draw", "school"), [[[1, 10]], [[2, 20]]]
    posterior = xarray.Dataset({"theta": theta}, {"school": ["A", "B"]})
    xarray.DataTree.from_dict({"posterior": posterior}).to_netcdf(
        tmp_path / "fit.nc", engine="h5netcdf"
    )
    assert spread(str(tmp_path / "fit.nc")) == {"theta[A]": [1, 2], "theta[B]": [10, 20]}


def test_a_saved_fit_needs_the_extra(shell, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5netcdf", None)
    assert "bayesdec[netcdf]" in shell.error("posterior -", "draws: fit.nc")


@pytest.mark.parametrize(
    "rows",
    [
        "chain,draw,y\n1,1,1\n1,2,2\n2,1,3\n2,2,6\n",
        "draw,y\n1,1\n2,2\n1,3\n2,6\n",  # two chains, though no column says so
        "run,y\n1,1\n1,2\n2,3\n2,6\n",
        "draw,model,y\n1,u,1\n2,u,2\n3,v,3\n4,v,6\n",
        "model,y\nu,1\nv,2\nv,3\nu,6\n",
        "rating,y\nAverage,1\nGood,2\nGood,3\nAverage,6\n",
    ],
)
def test_wide_draws_are_all_kept(shell, rows):
    shell.write("d.csv", rows)
    assert mean_and_count(shell) == (3, 4)


@pytest.mark.parametrize(
    "closing", ["Total,60\n", "Total,60", "\nMean:,20\nSD,10\n", "min,10\nAVERAGE,20\n"]
)
def test_closing_rows_are_not_draws(shell, closing):
    shell.write("d.csv", "run,y\n1,10\n2,20\n3,30\n" + closing)
    assert mean_and_count(shell) == (20, 3)
    assert "closing row" in shell.run("solve -", MEAN_OF_Y).stderr


def test_a_pandas_index_names_the_chains():
    frame = pytest.importorskip("pandas").DataFrame({"chain": [7, 8, 7], "y": [1, 2, 3]})
    assert list(loaded(frame.set_index("chain")).draws.fetch(["y"]).chain) == [0, 0, 1]


def test_data_frames_are_joined_as_files_are():
    draws = {"cost": pl.DataFrame({"A": [1, 3]}), "price": np.array([2, 4])}
    assert solved({"draws": draws, "loss": {"a": "cost.A * price"}})["expected_loss"]["a"] == 7


def test_draws_are_read_in_the_encoding_that_the_problem_names(shell):
    shell.write("d.csv", "цена\n1\n3\n".encode("cp1251"))
    assert list(shell.json("posterior -", "{draws: d.csv, encoding: cp1251}")["unknowns"]) == [
        "цена"
    ]


def test_formulas_may_name_numbered_columns(shell):
    shell.write("d.csv", "1,2\n10.5,20.5\n11.5,21.5\n")
    problem = "{draws: {cost: d.csv}, loss: {a: cost.1, b: cost.2}}"
    assert mean_and_count(shell, problem) == (11, 2)


def test_labels_may_have_gaps(shell):
    shell.write("d.csv", "note, y\n , 1\nrerun, 2\nNA, 6\n")
    assert list(shell.json("posterior -", "draws: d.csv")["unknowns"]) == ["y"]


def test_a_list_of_data_frames_is_stacked_as_chains():
    draws = loaded([pl.DataFrame({"y": [1, 2]}), pl.DataFrame({"y": [3]})]).draws.fetch(["y"])
    assert (list(draws.columns["y"]), list(draws.chain)) == ([1, 2, 3], [0, 0, 1])


def test_a_header_may_be_in_another_case(shell):
    shell.write("d.csv", "Y,Cost,COST\n1,0,0\n5,0,0\n")
    assert mean_and_count(shell) == (3, 2)
    assert mean_and_count(shell, "{draws: d.csv, parameters: {y: 7}, loss: {a: y * Y}}")[0] == 21
    assert "no column" in shell.error("solve -", "{draws: d.csv, loss: {a: cost}}")
    tree = "{draws: d.csv, tree: {decide: {a: y, b: 0}}}"
    assert shell.json("solve -", tree)["bayes_utility"] == 3


def test_shuffled_draws_are_paired_by_a_number_of_any_name():
    long = pl.DataFrame({"Model #": [*range(12)] * 2, "drug": list("a" * 12 + "b" * 12)})
    long = long.with_columns(y=np.arange(24) + 0.5).sample(fraction=1, shuffle=True, seed=0)
    assert spread(long) == {"y[a]": [*np.arange(12) + 0.5], "y[b]": [*np.arange(12, 24) + 0.5]}
