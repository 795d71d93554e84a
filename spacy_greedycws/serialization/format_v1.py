"""Supply the data that format 1 did not save, so that the readers handle only the current format.

Format 1 also saved the lexicon's trie unpacked. The current format still does so for a trie that is too large
to pack, so `Lexicon.from_arrays` needs no special case.
"""

import os
import zlib
from collections.abc import Mapping

import numpy as np

from ..text.rules.rule_set import RuleSet
from .archive import DEFAULT_MODEL_DIRECTORY, Arrays, Header

# The CRC-32 of the first 2,000 characters in the alphabet of the model that was bundled with 0.1.0.
_BUNDLED_ALPHABET_CHECKSUM = 0x1D3FC8C8
_BUNDLED_NOTICE_PATH = os.path.join(os.path.dirname(DEFAULT_MODEL_DIRECTORY), "credits-0.1.0.txt")


def upgrade_model_header(header: Header) -> Header:
    """Return a model's `header`, with version 1 of the rules if it specifies none."""
    return RuleSet(version=1).to_header() | header


def upgrade_user_arrays(arrays: Mapping[str, np.ndarray]) -> Arrays:
    """Return a user dictionary's `arrays`, with empty "preferred" and "never" sets if they are absent."""
    upgraded = dict(arrays)
    for name in "preferred", "never":
        if f"{name}.chars" not in arrays:
            upgraded[f"{name}.chars"] = np.zeros(0, dtype=np.uint32)
            upgraded[f"{name}.lengths"] = np.zeros(0, dtype=np.uint8)
    return upgraded


def infer_attribution_data(characters: np.ndarray) -> list[dict[str, str]]:
    """Return the header's "credits" value for a model with the alphabet `characters`.

    The licence of the model bundled with 0.1.0 also binds derived models. Their alphabet identifies them: it
    is sorted by corpus frequency, and further training only appends to it.
    """
    if zlib.crc32(characters[:2000].tobytes()) != _BUNDLED_ALPHABET_CHECKSUM:
        return []
    with open(_BUNDLED_NOTICE_PATH, encoding="utf-8") as file:
        notice = file.read().strip()
    return [
        {"name": "The model bundled with spacy_greedycws 0.1.0", "notice": notice, "licence": "CC-BY-SA-4.0"}
    ]
