"""The JSON Schema of problem files."""

import json
from importlib.resources import files

from bayesdec_cli.distributions.read_schema import definitions


def schema_text() -> str:
    """The distributions' part follows from the families, and the rest is written by hand."""
    schema = json.loads(files("bayesdec_cli").joinpath("problem.schema.json").read_bytes())
    schema["definitions"] |= definitions()
    return json.dumps(schema, indent=2) + "\n"
