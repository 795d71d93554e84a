"""Attach our tokenizer to zh_core_web_sm, and measure its speed and its agreement with the original."""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.language import Language
from spacy.tokens import Doc

import spacy_greedycws as greedycws
from scripts.runner import run_script

from .data import BenchmarkTexts
from .measure import WARMUP_TEXT, describe_hardware, format_table
from .options import DataDirectory, ModelSource, Scale

# The annotation layers to compare. Two annotations agree only if their character spans are equal too.
_LAYERS: dict[str, Callable[[Doc], set[tuple]]] = {
    "tokens": lambda doc: {(token.idx, len(token)) for token in doc},
    "tokens with tags": lambda doc: {(token.idx, len(token), token.tag_) for token in doc},
    "entities": lambda doc: {(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents},
}


def compute_agreement(layer: Callable[[Doc], set[tuple]], originals: list[Doc], swapped: list[Doc]) -> float:
    """Compute the F1, in percent, of `layer` in `swapped` against `originals`."""
    pairs = [(layer(original), layer(doc)) for original, doc in zip(originals, swapped, strict=True)]
    return 200 * sum(len(a & b) for a, b in pairs) / max(sum(len(a) + len(b) for a, b in pairs), 1)


def time_pipeline(nlp: Language, lines: list[str]) -> tuple[list[Doc], float, float]:
    """Run `nlp` on `lines`. Return the Docs, the seconds in the tokenizer, and the total seconds."""
    start = time.perf_counter()
    docs = [nlp.make_doc(line) for line in lines]
    tokenized = time.perf_counter()
    return list(nlp.pipe(docs)), tokenized - start, time.perf_counter() - start


def main(data: DataDirectory, model: ModelSource = "default", scale: Scale = 1.0) -> None:
    """Compare the output and speed of zh_core_web_sm with and without our tokenizer."""
    with TemporaryDirectory() as temp_directory:
        texts = BenchmarkTexts(data, scale / 4, Path(temp_directory))  # a quarter, because the parser is slow
        lines_by_type = {
            "simplified": texts.read_simplified(),
            "chat": texts.read_chat(),
            "traditional": texts.read_traditional(),
        }
    original = spacy.load("zh_core_web_sm")
    swapped = greedycws.attach(spacy.load("zh_core_web_sm"), model)
    for nlp in (original, swapped):
        nlp(WARMUP_TEXT)
    rows = []
    for text_type, lines in lines_by_type.items():
        original_docs, original_tokenizer_seconds, original_seconds = time_pipeline(original, lines)
        docs, tokenizer_seconds, seconds = time_pipeline(swapped, lines)
        agreements = [f"{compute_agreement(layer, original_docs, docs):.1f}" for layer in _LAYERS.values()]
        speedups = [
            f"{original_tokenizer_seconds / tokenizer_seconds:.0f}x",
            f"{original_seconds / seconds:.2f}x",
        ]
        rows.append([text_type, f"{sum(map(len, lines)):,}", *agreements, *speedups])
    print(f"{describe_hardware()}. Agreement is F1 against the original's output.\n")
    print(format_table(["text", "characters", *_LAYERS, "tokenizer speed-up", "pipeline speed-up"], rows))


if __name__ == "__main__":
    run_script(main)
