"""Segment a column of a Spark DataFrame through Arrow."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from .segmenter import Segmenter
from .user.stop_words import to_stop_word_set

try:
    import pyarrow as pa
    from pyspark.sql import Column
    from pyspark.sql.functions import arrow_udf
except ImportError as error:
    raise ImportError(
        "cut_column requires PySpark 4.1 or later. Install the package's spark extra."
    ) from error

from . import arrow


def cut_column(
    segmenter: Segmenter,
    column: Column | str,
    *,
    threads: int = 1,
    whitespace: bool | None = None,
    stop_words: Collection[str] | None = None,
    search: bool = False,
) -> Column:
    """Return an `array<string>` column with the words of `column`. Nulls stay null.

    The options are those of `arrow.cut_column`. The current model and user dictionary of `segmenter` are
    serialized into the query, so the workers need no shared directory.
    """
    serialized = segmenter.to_bytes()
    stop_word_set = None if stop_words is None else frozenset(to_stop_word_set(stop_words))

    def greedycws(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        loaded = _load_segmenter(serialized)
        for texts in batches:
            yield arrow.cut_column(
                loaded, texts, threads=threads, whitespace=whitespace, stop_words=stop_word_set, search=search
            ).combine_chunks()

    return arrow_udf(greedycws, "array<string>")(column)  # type: ignore[call-overload]


@lru_cache(maxsize=4)
def _load_segmenter(serialized: bytes) -> Segmenter:
    """Deserialize a segmenter. Spark reuses a Python worker across tasks, so the cache persists."""
    return Segmenter.from_bytes(serialized)
