"""What the reader takes for a distribution, as definitions for the JSON Schema."""

from typing import Any

from bayesdec_cli.distributions.family import Family, Keys
from bayesdec_cli.distributions.read import FAMILIES, KINDS

Schema = dict[str, Any]


def definitions() -> dict[str, Schema]:
    kinds = {"weight": _ref("number"), **{kind: _ref(kind) for kind in KINDS}}
    return {
        **{name: _family(family) for name, family in FAMILIES.items()},
        "mixture": {"type": "array", "items": _ref("distribution")},
        "distribution": _object(kinds) | {"minProperties": 1, "maxProperties": 2},
    }


def _family(family: type[Family]) -> Schema:
    if not family.parameters:
        entries = {"additionalProperties": _ref("number"), "minProperties": 1}
        return {"description": f"Such as {family.example}.", "type": "object", **entries}
    shapes = {each.key: _ref(each.shape) for each in (*family.parameters, *family.moments)}
    forms = [family.keys(), *[family.moment_keys()] * bool(family.moments)]
    return _object(shapes) | {"oneOf": list(map(_form, forms))}


def _form(keys: Keys) -> Schema:
    """Just one key from each group, and no more."""
    groups = [(key,) if isinstance(key, str) else key for key in keys]
    choices = [{"oneOf": [{"required": [key]} for key in group]} for group in groups]
    return {"allOf": choices, "maxProperties": len(groups)}


def _object(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}
