"""The `CharacterType` of every code point. `scripts/make_character_types.py` generates the data."""

import json
import os

import numpy as np

# The Han ideographs, for a character class in a regular expression: f"[{HAN_RANGES}]".
HAN_RANGES = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"

with open(os.path.join(os.path.dirname(__file__), "character_types.json"), "rb") as _file:
    _runs = json.load(_file)

# Indexed by code point.
CHARACTER_TYPES = np.repeat(np.array(_runs["kinds"], dtype=np.uint8), _runs["lengths"])
LINKERS = np.array(_runs["linkers"], dtype=np.uint32)  # viramas, which join consonants into one grapheme
