"""What is not a draw: a sampler's own columns, and some of the rows that CmdStan writes."""

import math
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bayesdec_cli.reading.tables import DataTable

# What pandas, ArviZ, R's posterior package and Stan add beside the draws.
_BOOKKEEPING = (
    r"(?i)|.*__|\.?(chain|draw|iteration)|diverging|index|level_\d+|unnamed: ?\d+|\.\.\.\d+"
)


def is_bookkeeping(column: str) -> bool:
    return bool(re.fullmatch(_BOOKKEEPING, column))


def rows_before_draws(table: "DataTable") -> int:
    """By the settings in the file's comments."""
    found = (re.match(r"#\s*(\w+)\s*=\s*(\w+)", line) for line in table.preamble)
    settings = {setting[1]: setting[2] for setting in found if setting}
    if settings.get("method") == "optimize":
        raise table.error("this is the output of CmdStan's optimizer: a mode, and not draws")
    if settings.get("method") == "variational":
        return 1  # the mean of the approximation
    if (
        settings.get("save_warmup") not in ("1", "true")
        or settings.get("algorithm", "").lower() == "fixed_param"
    ):
        return 0
    warmup, thin = settings.get("num_warmup", settings.get("warmup", "")), settings.get("thin", "1")
    if not (warmup.isdecimal() and thin.isdecimal() and int(thin)):
        raise table.error("the comments say that warm-up rows were saved, but not how many")
    return math.ceil(int(warmup) / int(thin))
