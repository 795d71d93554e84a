"""Pre-train character embeddings on raw text, for `paths.character_vectors`."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from scripts.runner import run_script
from spacy_greedycws import InputError
from spacy_greedycws.cascade.training.character_vectors import MIN_CHARACTER_COUNT, compute_ppmi_vectors
from spacy_greedycws.core.engine import Engine
from spacy_greedycws.core.predictor import Predictor
from spacy_greedycws.text.alphabet import Alphabet
from spacy_greedycws.util.files import find_text_files, open_output, read_blocks


def main(text: Path, output: Path, width: Annotated[int, Option(min=1)] = 50) -> None:
    """Read every file under TEXT, and write the PPMI vectors to OUTPUT in word2vec's text format."""
    blocks = [f"{block}\n" for file in find_text_files(text) for block in read_blocks(file)] or ["\n"]
    alphabet = Alphabet().with_characters("".join(blocks))
    predictor = Predictor(Engine(alphabet))
    ids, vectors = compute_ppmi_vectors(np.concatenate(list(map(predictor.get_pretoken_ids, blocks))), width)
    # A small alphabet yields fewer than `width` components.
    vectors = np.pad(vectors, ((0, 0), (0, width - vectors.shape[1])))
    lines = [
        f"{character} {' '.join(f'{value:.5f}' for value in vector)}\n"
        for character, vector in zip(alphabet.decode_ids(ids[:, None]), vectors.tolist(), strict=True)
        if character  # None for a reserved id, such as that of a number
    ]
    if not lines:
        raise InputError(
            f"{text} has no character that occurs at least {MIN_CHARACTER_COUNT} times. Add text."
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    with open_output(output) as file:
        file.write(f"{len(lines)} {width}\n{''.join(lines)}".encode())


if __name__ == "__main__":
    run_script(main)
