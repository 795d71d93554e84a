"""Initial character vectors for the scorer: the teacher's embeddings, reduced by PCA."""

from collections.abc import Iterator

import numpy as np

from spacy_greedycws.teacher import Teacher

_DIMENSIONS = 128


def format_character_vectors(teacher: Teacher) -> Iterator[str]:
    """Yield lines in word2vec's text format: the principal components of the normalized embeddings."""
    ids = {token: row for token, row in sorted(teacher.network.vocabulary.items()) if len(token) == 1}
    table = teacher.network.encoder.get_input_embeddings().weight.detach().float().cpu().numpy()
    rows = table[list(ids.values())]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    rows -= rows.mean(axis=0)
    components = np.linalg.eigh(rows.T @ rows).eigenvectors[:, ::-1][:, :_DIMENSIONS]
    for character, vector in zip(ids, rows @ components, strict=True):
        if not character.isspace():
            yield " ".join([character, *(f"{value:.4f}" for value in vector)])
