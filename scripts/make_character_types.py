"""Write spacy_greedycws/text/character_types.json from the Unicode tables of the `regex` package.

Run it from the repository root after a new version of Unicode.
"""

import itertools
import json
import sys
from pathlib import Path

import regex

from spacy_greedycws.text.character_types import CharacterType

ALL_CHARACTERS = "".join(map(chr, range(sys.maxunicode + 1)))
WHITESPACE = "".join(filter(str.isspace, ALL_CHARACTERS))

# A later pattern overrides an earlier one. A character that no pattern matches is a SEPARATOR.
PATTERNS = [
    ("LOWER", r"[\p{L}\p{InCB=Consonant}\p{InCB=Linker}]"),
    ("UPPER", r"[\p{Lu}\p{Lt}]"),
    ("KANA", r"[\p{Hiragana}\p{Katakana}\p{Bopomofo}ーｰˊˇˋ˙]"),
    ("HANGUL", r"[\p{GCB=L}\p{GCB=V}\p{GCB=T}\p{GCB=LV}\p{GCB=LVT}[\p{Hangul}&&\p{L}]]"),
    ("HAN", r"[\p{Han}\U00020000-\U0003FFFD]"),
    ("NUMERAL", r"[〇○零一二三四五六七八九十百千万亿两萬億兩廿卅]"),
    ("DIGIT", r"\p{Nd}"),
    ("LINK", r"[.\-/+&'_]"),
    ("CONNECTOR", r"[%％‰℃°·•‧・．﹒－—–―─∶／＋＆]"),
    ("EMOJI", r"\p{Extended_Pictographic}"),
    ("FLAG", r"\p{GCB=Regional_Indicator}"),
    ("CONTROL", r"\p{GCB=Control}"),
    ("SPACE", f"[{WHITESPACE}]"),
    ("BREAK", rf"[[{WHITESPACE}]&&[\p{{GCB=Control}}\r\n]]"),
    ("MARK", r"[\p{GCB=Extend}\p{GCB=SpacingMark}]"),
    ("JOINER", r"\p{GCB=ZWJ}"),
    ("PREPEND", r"\p{GCB=Prepend}"),
]

character_types = bytearray([CharacterType.SEPARATOR]) * len(ALL_CHARACTERS)
for name, pattern in PATTERNS:
    for match in regex.finditer(pattern, ALL_CHARACTERS, flags=regex.V1):
        character_types[match.start()] = CharacterType[name]
runs = [(character_type, len(list(group))) for character_type, group in itertools.groupby(character_types)]
table = {"kinds": [character_type for character_type, _ in runs], "lengths": [length for _, length in runs]}
table["linkers"] = [ord(linker) for linker in regex.findall(r"\p{InCB=Linker}", ALL_CHARACTERS)]
Path("spacy_greedycws/text/character_types.json").write_text(json.dumps(table, separators=(",", ":")) + "\n")
