"""Segment a column of strings into a column of word lists, with no Python object per word."""

import reprlib
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from .batch.thread_pool import map_batches
from .batch.utf8_segmenter import Utf8Segmenter
from .segmenter import Segmenter

try:
    import pyarrow as pa
except ModuleNotFoundError as error:
    raise ImportError("cut_column requires PyArrow. Install the package's arrow extra.") from error

_BATCH_BYTES = 1 << 18  # a few ms of work, which balances the threads and keeps Ctrl-C responsive
_STRING_TYPES = (pa.string(), pa.large_string(), pa.string_view(), pa.null())


def cut_column(
    segmenter: Segmenter,
    column: Any,
    *,
    threads: int = 1,
    whitespace: bool | None = None,
    stop_words: Collection[str] | None = None,
    search: bool = False,
) -> pa.ChunkedArray:
    """Return the words of each row of `column`: an Arrow array, a pandas or Polars series, or a list.

    Null and NaN give null. The options are those of `Segmenter.cut_batch`. A `string` column gives
    `list<string>`. The other types can hold more than 2 GB in one array, so they give
    `large_list<large_string>`.
    """
    if isinstance(column, str):
        raise TypeError(
            "column must be a column of texts, not one str. To segment one text, use Segmenter.cut."
        )
    column = _to_string_column(column)
    result_type = pa.list_(pa.string()) if column.type == pa.string() else pa.large_list(pa.large_string())
    whitespace = not search if whitespace is None else whitespace
    predictor = segmenter.predictor
    utf8_segmenter = Utf8Segmenter(predictor, whitespace=whitespace, stop_words=stop_words, search=search)
    batches = map_batches(
        partial(_segment_batch, utf8_segmenter, result_type), _iter_batches(column), threads, predictor
    )
    return pa.chunked_array(batches, result_type)


def _to_string_column(column: Any) -> pa.ChunkedArray:
    """Convert `column` to one of `_STRING_TYPES`, or a dictionary of one. NaN becomes null."""
    if isinstance(column, Iterator):
        column = list(column)  # `_convert_cells` may need a second pass
    try:
        array = column
        if not isinstance(column, pa.Array) and not hasattr(column, "__arrow_c_stream__"):
            array = pa.array(column, from_pandas=True)  # a chunked column of pandas 2 gives a ChunkedArray
        array = pa.chunked_array([array] if isinstance(array, pa.Array) else array)
    except pa.ArrowInvalid, pa.ArrowTypeError, OverflowError, UnicodeEncodeError:
        return _convert_cells(column)
    value_type = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    if value_type in _STRING_TYPES:
        return array
    # pandas, Polars and Spark infer a numeric type for a column that has only missing values.
    if array.cast(value_type).is_null(nan_is_null=True).to_numpy().all():
        return pa.chunked_array([pa.nulls(len(array))])
    raise TypeError(f"column must contain strings, got {array.type}. Cast it to a string type.")


def _convert_cells(cells: Iterable[object]) -> pa.ChunkedArray:
    """Convert `cells` one by one, after Arrow has rejected them, so that an error can name the row."""
    texts: list[bytes | None] = []
    for row, cell in enumerate(cells):
        if isinstance(cell, str):
            texts.append(cell.encode(errors="surrogatepass"))  # `cut_rows` reports the row of a surrogate
        elif _is_missing(cell):
            texts.append(None)
        else:
            raise TypeError(
                f"Row {row} of the column must be a str or null, "
                f"got {type(cell).__name__} {reprlib.repr(cell)}. "
                "Convert the column to strings, as with astype('string') in pandas."
            ) from None
    return pa.chunked_array([pa.array(texts, pa.large_binary()).view(pa.large_string())])


def _is_missing(cell: object) -> bool:
    """Return whether `cell` is None, a NaN of any float type, or pandas' NA or NaT."""
    if isinstance(cell, (float, np.floating)):
        return bool(np.isnan(cell))
    try:
        return not pa.scalar(cell, from_pandas=True).is_valid
    except pa.ArrowException, OverflowError:
        return False


def _iter_batches(column: pa.ChunkedArray) -> Iterator[tuple[int, pa.LargeStringArray]]:
    """Yield slices of `column` of about `_BATCH_BYTES` bytes, each with the index of its first row."""
    first_row = 0
    for chunk in filter(len, column.chunks):
        if pa.types.is_dictionary(chunk.type):
            texts = chunk.dictionary.cast(pa.large_string()).take(chunk.indices)
        else:
            texts = chunk.cast(pa.large_string())
        offsets, start = _get_offsets(texts), 0
        while start < len(texts):
            end = max(int(offsets[:-1].searchsorted(offsets[start] + _BATCH_BYTES)), start + 1)
            yield first_row + start, texts[start:end]
            start = end
        first_row += len(texts)


def _get_offsets(texts: pa.LargeStringArray) -> np.ndarray:
    return np.frombuffer(texts.buffers()[1], np.int64, count=len(texts) + 1, offset=8 * texts.offset)


def _segment_batch(
    utf8_segmenter: Utf8Segmenter, result_type: pa.DataType, batch: tuple[int, pa.LargeStringArray]
) -> pa.Array:
    first_row, texts = batch
    is_null = texts.is_null()
    row_offsets, word_offsets, data = utf8_segmenter.cut_rows(
        np.frombuffer(texts.buffers()[2] or b"", np.uint8),
        _get_offsets(texts),
        is_null.to_numpy(zero_copy_only=False).view(np.uint8),
        first_row,
    )
    words = pa.LargeStringArray.from_buffers(row_offsets[-1], pa.py_buffer(word_offsets), pa.py_buffer(data))
    rows = pa.LargeListArray.from_arrays(row_offsets, words, mask=is_null if texts.null_count else None)
    return rows.cast(result_type)
