"""A Bayesian decision calculator.

>>> import bayesdec_cli as bayesdec
>>> problem = bayesdec.load({"prior": {"rain": 0.3, "dry": 0.7}, "loss": "zero-one"})
>>> bayesdec.solve(problem).to_dict()["without_data"]["action"]
'dry'
"""

from typing import TYPE_CHECKING, Any

from bayesdec_cli.core.errors import BayesdecError

if TYPE_CHECKING:
    from bayesdec_cli.api import (
        check,
        decide,
        example,
        load,
        posterior,
        risk,
        sensitivity,
        solve,
        summarise,
    )

__version__ = "0.1.0"
__all__ = [
    "BayesdecError",
    "check",
    "decide",
    "example",
    "load",
    "posterior",
    "risk",
    "sensitivity",
    "solve",
    "summarise",
]


def __getattr__(name: str) -> Any:
    # On first use, so that --help and shell completion do not wait for numpy.
    if name in __all__:
        from bayesdec_cli import api

        return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
