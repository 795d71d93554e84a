"""Keep users' text in our TSV output from running as a spreadsheet formula."""

import re

# A quotation mark counts too: a spreadsheet removes it, which may expose a formula. So do leading
# apostrophes, so that escaping is reversible.
_FORMULA_START = "'*+[-=+@\"－＝＋＠]"


def escape_formula(text: str) -> str:
    """Insert an apostrophe before each cell of `text` that could start a formula."""
    return re.sub(rf"(?<![^\t\r\n])(?={_FORMULA_START})", "'", text)


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `escape_formula` inserted before `cell`, if any."""
    return cell[1:] if re.match(f"'{_FORMULA_START}", cell) else cell
