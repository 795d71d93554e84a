"""A checksum of the C declarations that the extensions cimport from spaCy and its dependencies.

setup.py runs this file by its path and compiles the checksum in, so it must not import this package.
"""

import re
import zlib
from importlib.util import find_spec
from pathlib import Path

# Each package ships these with its binaries. They define the layout of every cimported type.
_PXD_FILES = {
    "spacy": ["attrs", "lexeme", "strings", "structs", "symbols", "tokens/doc", "typedefs", "vocab"],
    "cymem": ["cymem"],
    "preshed": ["maps"],
    "murmurhash": ["mrmr"],
}
_IGNORED_SYNTAX = re.compile(rb"#.*|\bnoexcept\b|\s")


def compute_declarations_checksum() -> int:
    """Return the CRC-32 of the installed `.pxd` files, ignoring comments, whitespace and `noexcept`."""
    checksum = 0
    for package, names in _PXD_FILES.items():
        directory = Path(find_spec(package).origin).parent  # type: ignore[union-attr, arg-type]
        for name in names:
            checksum = zlib.crc32(
                _IGNORED_SYNTAX.sub(b"", (directory / f"{name}.pxd").read_bytes()), checksum
            )
    return checksum
