"""The licences and attribution notices of a model's sources, which are saved with its weights."""

import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..errors import ModelError
from ..util.files import FilePath, open_atomic_writer
from .archive import Header
from .format_v1 import infer_attribution_data

NOTICE_FILE = "segmenter-LICENSE.txt"
_PREFACE = (
    "The model in segmenter.npz is, holds or was trained from what is named below, and may have been\n"
    "changed since. Keep this file with it."
)


class Attribution(NamedTuple):
    name: str
    notice: str  # the terms and the authors, in full
    licence: str = ""  # the SPDX id of a licence that also binds derived models, if any


type Attributions = tuple[Attribution, ...]


def attributions_to_data(attributions: Attributions) -> list[dict[str, str]]:
    return [attribution._asdict() for attribution in attributions]


def attributions_from_data(header: Header, characters: np.ndarray) -> Attributions:
    """Read the attributions in a model's `header`. `characters` is its alphabet, which format 1 needs."""
    if "credits" not in header:
        header = {"credits": infer_attribution_data(characters)}
    attributions = tuple(Attribution(**fields) for fields in header["credits"])
    if not all(isinstance(field, str) for attribution in attributions for field in attribution):
        raise ModelError("every field of 'credits' must be a string")
    return attributions


def write_notice(directory: FilePath, attributions: Attributions) -> None:
    """Write the notice file for `attributions` in `directory`, or remove it if there are none."""
    path = os.path.join(directory, NOTICE_FILE)
    if not attributions:
        with suppress(FileNotFoundError):
            os.remove(path)
        return
    sections = (f"# {attribution.name}\n\n{attribution.notice}" for attribution in attributions)
    with open_atomic_writer(path) as file:
        file.write("\n\n".join([_PREFACE, *sections]).encode(errors="replace") + b"\n")


def add_attributions_to_meta(meta: dict[str, Any], attributions: Attributions) -> None:
    """Add `attributions` to a pipeline's `meta`, from which `spacy package` reads the licence."""
    for attribution in attributions:
        sources = meta.get("sources") or []
        source = {"name": attribution.name} | (
            {"license": attribution.licence} if attribution.licence else {}
        )
        if source not in sources:
            meta["sources"] = [*sources, source]
        if attribution.licence:
            meta["license"] = _combine_licences(meta.get("license") or "", attribution.licence)


def _combine_licences(declared: str, licence: str) -> str:
    """Return an SPDX expression that requires both `declared` and `licence`."""
    # spaCy's pipelines write licences with spaces, as in "CC BY-SA 4.0".
    required = {re.sub(r"\s+", "-", term.strip()).upper() for term in declared.split(" AND ")}
    if licence.upper() in required:
        return declared
    if " OR " in declared:
        return f"({declared}) AND {licence}"
    return f"{declared} AND {licence}" if declared else licence
