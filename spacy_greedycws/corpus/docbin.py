"""Read and write corpora in spaCy's .spacy format."""

from collections.abc import Iterable, Iterator

import numpy as np
from spacy.attrs import ORTH, POS, TAG
from spacy.strings import StringStore, get_string_id
from spacy.tokens import DocBin

from ..errors import InputError, Parameter
from ..util.files import FilePath, get_display_name, read_byte_chunks
from .sentence import Sentence


def read_docbin(path: FilePath) -> Iterator[Sentence]:
    """Yield the sentences of the DocBin `path` from its arrays, which is much faster than building Docs."""
    data = b"".join(read_byte_chunks(path))
    try:
        docs = DocBin().from_bytes(data)
        strings = StringStore(docs.strings)
        for doc_number, (tokens, spaces) in enumerate(zip(docs.tokens, docs.spaces, strict=True), 1):
            columns = dict(zip(docs.attrs, tokens.T.tolist(), strict=True))
            words = [strings[key] for key in columns[ORTH]]
            keys = next((columns[attr] for attr in (POS, TAG) if any(columns.get(attr, ()))), None)
            tags = [strings[key] for key in keys] if keys else [""] * len(words)
            yield Sentence.from_tokens(doc_number, words, tags, spaces.ravel().tolist())
    except (ValueError, KeyError, TypeError, AssertionError) as error:
        raise InputError(
            f"{get_display_name(path)} is not a .spacy file, or is corrupt. Check ", Parameter("format"), "."
        ) from error


def to_docbin(sentences: Iterable[Sentence]) -> bytes:
    """Serialize `sentences` as a DocBin. Each Doc has the words, and spaces only where the raw text does."""
    docs = DocBin(attrs=["ORTH"])
    # `DocBin.add` needs a Doc and looks up nine strings for each token, which is much slower.
    for sentence in sentences:
        shape = len(sentence.words), 1
        docs.strings.update(sentence.words)
        docs.tokens.append(
            np.fromiter(map(get_string_id, sentence.words), np.uint64, shape[0]).reshape(shape)
        )
        docs.spaces.append(np.array(sentence.spaces or [False] * shape[0], dtype=bool).reshape(shape))
        docs.flags.append({"has_unknown_spaces": False})
        docs.cats.append({})
        docs.span_groups.append(b"")
    return docs.to_bytes()
