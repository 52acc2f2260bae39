"""Finding a problem, whether in a file, on standard input or among the examples."""

import os
import stat
import sys
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from bayesdec_cli.core import limits
from bayesdec_cli.core.errors import BayesdecError, Location
from bayesdec_cli.core.names import Names, listing, suggestion
from bayesdec_cli.core.record import SIGNS
from bayesdec_cli.files.nodes import from_python
from bayesdec_cli.files.scope import Files
from bayesdec_cli.files.template import Reader, Template, reader_for
from bayesdec_cli.files.yaml_tree import parse_yaml

STDIN = "-"
_SUFFIXES = (".yaml", ".yml")
_PROBLEMS = Path("problems")


def read_template(
    source: str | os.PathLike[str] | Mapping[str, Any],
    readers: Sequence[Reader],
    *,
    exact: bool = False,
) -> Template:
    if isinstance(source, Mapping):
        return Template(from_python(source, "<mapping>"), "<mapping>", Files(), exact, readers)
    if source == STDIN:
        data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
        return Template(parse_yaml(data, "<stdin>"), "<stdin>", Files(), exact, readers)
    path = _find(Path(source))
    try:
        with path.open("rb") as stream:
            data = stream.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise BayesdecError(f"cannot read this: {error.strerror}", Location(str(path))) from None
    return Template(parse_yaml(data, str(path)), str(path), Files(path.parent), exact, readers)


def _find(path: Path) -> Path:
    if os.path.exists(path):
        return path
    if path.name == str(path):
        for suffix, folder in product(("", *_SUFFIXES), (Path(), _PROBLEMS, *_PROBLEMS.glob("*/"))):
            if os.path.isfile(found := folder / (path.name + suffix)):
                return found
    hint = suggestion(path.name, (each.name for each in _yaml_files(path.parent)))
    if path.stem in examples():
        hint = f"; 'bayesdec example {path.stem} > {path.stem}.yaml' makes it"
    raise BayesdecError(f"there is no such file{hint}", Location(str(path)))


def default_source(readers: Sequence[Reader]) -> str:
    """Standard input if it is a pipe or a file, else the one problem here or in problems/."""
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (AttributeError, OSError, ValueError):
        mode = 0
    if stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or stat.S_ISSOCK(mode):
        return STDIN
    for folder in (Path(), _PROBLEMS):
        found = [str(path) for path in _yaml_files(folder) if _could_be_problem(path, readers)]
        if len(found) == 1:
            return found[0]
        if found:
            raise BayesdecError(f"say which problem to read: {listing(found, 'or', most=20)}")
    raise BayesdecError(
        "there is no problem file here; name one, or start from an example: "
        "bayesdec example vaccine > vaccine.yaml"
    )


def _yaml_files(folder: Path) -> list[Path]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    found = (folder / name for name in sorted(names) if not name.startswith("."))
    return [path for path in found if path.suffix.lower() in _SUFFIXES]


def _could_be_problem(path: Path, readers: Sequence[Reader]) -> bool:
    """A file that does not parse counts, so that a slip in it cannot get another's answer."""
    try:
        root = read_template(path, readers).root
    except BayesdecError:
        return True
    return bool(reader_for(root, readers) or any(map(root.get, SIGNS)))


def examples() -> dict[str, Path]:
    """The bundled problems: inside the package in a wheel, and beside it in a clone."""
    package = Path(__file__).parents[1]
    folder = package / _PROBLEMS if (package / _PROBLEMS).is_dir() else package.parent / _PROBLEMS
    paths = sorted(folder.rglob("*.yaml"), key=lambda path: (len(path.parts), path))
    return {path.stem: path for path in paths}


def example_text(name: str) -> str:
    paths = examples()
    names = Names("example", paths)
    return paths[names[names.index(name.removesuffix(".yaml"))]].read_text(encoding="utf-8")


def example_descriptions() -> dict[str, str]:
    roots = {name: read_template(path, ()).root for name, path in examples().items()}
    return {name: (root.get("description") or root).as_text("it") for name, root in roots.items()}
