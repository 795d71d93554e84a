"""Reject missing or stale extensions. An extension is a module that has a .pxd file.

setup.py runs this file by its path, before the package can be imported, so it has no package imports.
"""

import os
import sys
import zlib
from collections.abc import Iterator
from importlib.machinery import EXTENSION_SUFFIXES

# Only an in-place build writes this file, so an installed package skips the comparison.
# It has checksums because copying a directory or switching branches changes modification times.
_CHECKSUM_FILE = f"extensions.{sys.implementation.cache_tag}.sums"


def require_extensions(package_directory: str) -> None:
    """Raise ImportError if an extension in `package_directory` is missing or older than its source."""
    if sys.byteorder != "little":  # setup.py cannot check the target of a cross-compiler
        raise ImportError("spacy_greedycws requires a little-endian machine, got a big-endian one.")
    for extension, file_names in _iter_extensions(package_directory):
        if not any(os.path.basename(extension) + suffix in file_names for suffix in EXTENSION_SUFFIXES):
            raise ImportError(
                f"The extension {extension}.py is not compiled. "
                "In a checkout, run `pip install -e .`; or run Python from another directory."
            )
    if changed := find_changed_sources(package_directory):
        raise ImportError(
            f"{changed[0]} has changed since it was compiled. Run `python setup.py build_ext --inplace`."
        )


def compute_checksums(package_directory: str) -> dict[str, str]:
    """Return the checksum of each extension's .py and .pxd file, by path within `package_directory`."""
    checksums = {}
    for extension, _ in _iter_extensions(package_directory):
        for path in f"{extension}.py", f"{extension}.pxd":
            with open(path, "rb") as file:
                checksums[path[len(package_directory) + 1 :]] = f"{zlib.crc32(file.read()):08x}"
    return checksums


def record_build(package_directory: str, checksums: dict[str, str]) -> None:
    """Record the source `checksums` of an in-place build in `package_directory`."""
    with open(os.path.join(package_directory, _CHECKSUM_FILE), "w", encoding="utf-8") as file:
        file.writelines(f"{path}\t{checksum}\n" for path, checksum in checksums.items())


def find_changed_sources(package_directory: str) -> list[str]:
    """Return the extension sources in `package_directory` that changed since the last in-place build."""
    try:
        with open(os.path.join(package_directory, _CHECKSUM_FILE), encoding="utf-8") as file:
            recorded = set(file.read().splitlines())
    except FileNotFoundError:
        return []
    checksums = compute_checksums(package_directory)
    return [
        os.path.join(package_directory, path)
        for path in checksums
        if f"{path}\t{checksums[path]}" not in recorded
    ]


def _iter_extensions(package_directory: str) -> Iterator[tuple[str, list[str]]]:
    """Yield the path of each extension, without a suffix, and the file names in its directory."""
    for directory, subdirectories, names in os.walk(package_directory):
        subdirectories[:] = [name for name in subdirectories if name != "__pycache__"]
        for name in names:
            if name.endswith(".pxd"):
                yield os.path.join(directory, name.removesuffix(".pxd")), names


if __package__:
    require_extensions(os.path.dirname(os.path.dirname(__file__)))
