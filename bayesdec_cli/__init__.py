"""A Bayesian decision calculator.

>>> import bayesdec_cli as bayesdec
>>> bayesdec.solve({"prior": {"rain": 0.3, "dry": 0.7}, "loss": "zero-one"}).action
'dry'
"""

from typing import TYPE_CHECKING

from bayesdec_cli.core.errors import BayesdecError as BayesdecError

__version__ = "0.2.0"

if TYPE_CHECKING:
    from bayesdec_cli.api import *  # noqa: F403
    from bayesdec_cli.results import *  # noqa: F403
else:

    def __getattr__(name):
        # On first use, so that --help and shell completion do not wait for numpy.
        import bayesdec_cli.api as api

        if name in api.__all__:
            return getattr(api, name)
        import bayesdec_cli.results as results

        if name == "__all__":
            return ["BayesdecError", *api.__all__, *results.__all__]
        if name in results.__all__:
            return getattr(results, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __getattr__("__all__")
