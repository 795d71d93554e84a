"""The saved form of a segmenter: one uncompressed zip of NumPy arrays and a JSON header.

A single file can be replaced atomically, and the zip's checksums detect corruption. Nothing is pickled.
"""

import encodings.cp437  # noqa: F401 (zipfile would import it lazily: see LAZY_IMPORT_LOCK)
import json
import math
import os
import zipfile
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from ..errors import ModelError

FORMAT_VERSION = 2
MODEL_FILE_NAME = "segmenter.npz"
DEFAULT_MODEL_DIRECTORY = os.path.join(os.path.dirname(os.path.dirname(__file__)), "models", "default")
_HEADER = "header.json"

type Header = dict[str, Any]
type Arrays = dict[str, np.ndarray]


class NewerFormatError(ModelError):
    """The file has a format version from a later release."""


def find_model_file(source: str | os.PathLike[str]) -> str:
    """Return the model file in `source`: a model, pipeline or training output directory, or "default"."""
    directory = DEFAULT_MODEL_DIRECTORY if source == "default" else os.fspath(source)
    for subdirectory in ("", "tokenizer", os.path.join("model-best", "tokenizer")):
        if os.path.isfile(path := os.path.join(directory, subdirectory, MODEL_FILE_NAME)):
            return path
    problem = f"has no {MODEL_FILE_NAME}" if os.path.isdir(directory) else "is not a directory"
    raise ModelError(f"{directory} {problem}. Pass a directory that training wrote, such as model-best.")


def write_archive(file: IO[bytes], header: Header, arrays: Mapping[str, np.ndarray]) -> None:
    """Write `header` and `arrays` to `file`, in the current format version."""
    # A bare ZipInfo has a fixed date, so equal models give equal bytes.
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps({"format": FORMAT_VERSION, **header}, indent=1))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(file: IO[bytes]) -> tuple[Header, Arrays]:
    """Read the header and arrays of `file`. Memory use is bounded by the file's size, not declared sizes."""
    size = file.seek(0, os.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        if any(member.compress_type != zipfile.ZIP_STORED for member in members):
            raise ModelError("the archive's members must be stored, but one is compressed")
        # Overlapping members would multiply the memory use.
        if sum(max(member.file_size, member.compress_size) for member in members) > size:
            raise ModelError(f"the members' sizes add up to more than the file's {size:,} bytes")
        header = json.loads(archive.read(_HEADER))
        if (version := header.pop("format")) > FORMAT_VERSION:
            raise NewerFormatError(f"its format, {version}, is newer than {FORMAT_VERSION}")
        if version not in range(1, FORMAT_VERSION + 1):
            raise ModelError(f"format must be between 1 and {FORMAT_VERSION}, got {version}")
        return header, {
            member.filename.removesuffix(".npy"): _read_array(archive, member)
            for member in members
            if member.filename != _HEADER
        }


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    # Validate first: NumPy allocates the declared size, and zipfile verifies the checksum only at the end of
    # a member.
    with archive.open(member) as file:
        if np.lib.format.read_magic(file) != (1, 0):
            raise ModelError(f"{member.filename} is not in version 1.0 of NumPy's format")
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        if dtype.kind not in "biuf" or file.tell() + math.prod(shape) * dtype.itemsize != member.file_size:
            raise ModelError(
                f"{member.filename} does not contain the numeric array that its header declares "
                f"(dtype {dtype}, shape {shape})"
            )
    with archive.open(member) as file:
        return np.lib.format.read_array(file, allow_pickle=False)


def get_validated_array(
    arrays: Mapping[str, np.ndarray], name: str, dtype: Any, *shape: int | None
) -> np.ndarray:
    """Return `arrays[name]` after validating its `dtype` and `shape`, in which None matches any size."""
    if name not in arrays:
        raise ModelError(f"array {name!r} is missing")
    array = arrays[name]
    has_shape = array.ndim == len(shape) and all(
        n in (None, m) for n, m in zip(shape, array.shape, strict=True)
    )
    if array.dtype != dtype or not has_shape:
        raise ModelError(
            f"array {name!r} must have dtype {np.dtype(dtype)} and shape {shape}, "
            f"got {array.dtype} and {array.shape}"
        )
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ModelError(f"array {name!r} contains a value that is not finite")
    return np.ascontiguousarray(array)


def nest_arrays(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """Return `arrays` with `prefix` and a slash prepended to each name."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def unnest_arrays(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """Return the `arrays` under `prefix`, with the prefix removed from their names."""
    name_prefix = f"{prefix}/"
    return {
        name.removeprefix(name_prefix): array
        for name, array in arrays.items()
        if name.startswith(name_prefix)
    }
