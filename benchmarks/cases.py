"""Model-labelled sentences, each with constraints that every word standard agrees on.

| key | what must hold |
|---|---|
| `whole` | each string is exactly one word |
| `unbroken` | no boundary falls inside the string |
| `cut` | for each pair, a boundary falls between its two strings where they first occur together |
| `join` | for each such pair, no boundary falls there |
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

type Case = dict[str, Any]


def read_cases(name: str) -> list[Case]:
    with (Path(__file__).parent.parent / "tests" / "data" / f"{name}.jsonl").open(encoding="utf-8") as file:
        return list(map(json.loads, file))


def find_violations(case: Case, spans: Sequence[tuple[int, int]]) -> list[str]:
    """Describe each constraint of `case` that the words at `spans` violate."""
    text = case["text"]
    words = {text[start:end] for start, end in spans}
    boundaries = {offset for span in spans for offset in span}

    def has_boundary(before: str, after: str) -> bool:
        return text.index(before + after) + len(before) in boundaries

    joins = list(case.get("join", []))
    joins += [
        (word[:offset], word[offset:]) for word in case.get("unbroken", []) for offset in range(1, len(word))
    ]
    return [
        *(f"{word} is not one word" for word in case.get("whole", []) if word not in words),
        *(f"no boundary in {'/'.join(pair)}" for pair in case.get("cut", []) if not has_boundary(*pair)),
        *(f"a boundary in {'/'.join(pair)}" for pair in joins if has_boundary(*pair)),
    ]
