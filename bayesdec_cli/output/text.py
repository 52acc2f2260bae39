"""Users' text, made safe for where it is going."""

import re

# Control characters, and those that reorder text on a line.
_UNPRINTABLE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda found: found[0].encode("unicode_escape").decode(), text)


def markdown_safe(text: str) -> str:
    escaped = re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
    return re.sub(r"^(\d+(?=[.)] )|(?=[-+] ))", r"\1\\", escaped)


def spreadsheet_safe(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = printable(text)
    is_number = re.fullmatch(r"[-+]?[\d.]+([eE][-+]?\d+)?", text)
    return f"'{text}" if text.lstrip()[:1] in tuple("=+-@") and not is_number else text
