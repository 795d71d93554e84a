"""Segment many texts from UTF-8 to UTF-8, with the GIL released and no Python object per word."""

from collections.abc import Collection

import cython
import numpy as np
from cython.cimports.libc.stdint import int64_t, uint8_t
from cython.cimports.libc.string import memchr
from cython.cimports.spacy_greedycws.batch.utf8 import Utf8Writer, read_utf8
from cython.cimports.spacy_greedycws.core.predictor import Predictor, Stage
from cython.cimports.spacy_greedycws.core.spans import Span, collect_spans
from cython.cimports.spacy_greedycws.text.buffer import ByteBuffer, TextBuffer

from ..errors import InputError
from ..user.stop_words import pack_stop_words


@cython.final
@cython.cclass
class Utf8Segmenter:
    """A `predictor` with fixed output options, as in `Segmenter.cut_batch`. It is thread-safe."""

    @cython.annotation_typing(False)
    def __init__(
        self, predictor: Predictor, *, whitespace: bool, stop_words: Collection[str] | None, search: bool
    ) -> None:
        self.predictor, self.whitespace, self.search = predictor, whitespace, search
        self.stop_words = pack_stop_words(stop_words) if stop_words is not None else None

    def cut_lines(self, block: str, delimiter: str) -> bytes:
        """Each line of `block` as its words, joined by `delimiter` and ended by "\\n"."""
        data: bytes = block.encode()
        line: cython.p_const_uchar = data
        end: cython.p_const_uchar = line + len(data)
        writer: Utf8Writer = Utf8Writer(delimiter.encode(), 2 * len(data))
        byte_offsets: ByteBuffer = ByteBuffer()
        buffer: TextBuffer = self.predictor.acquire_buffer()
        with cython.nogil:
            while line < end:
                line_end = cython.cast(cython.p_const_uchar, memchr(line, 10, end - line))
                if line_end == cython.NULL:
                    line_end = end
                read_utf8(buffer, line, line_end - line, byte_offsets)  # valid, since Python encoded it
                _write_words(self, buffer, line, end, byte_offsets, writer)
                writer.end_line()
                line = line_end + 1
        self.predictor.release_buffer(buffer)
        return writer.get_bytes()

    def cut_rows(
        self,
        data_array: np.ndarray,
        offset_array: np.ndarray,
        null_array: np.ndarray,
        first_row: cython.Py_ssize_t,
    ) -> tuple[np.ndarray, bytes, bytes]:
        """Segment rows in Arrow's layout: row i is `data_array[offset_array[i]:offset_array[i + 1]]`.

        Rows with a nonzero `null_array` value are skipped. `first_row` is the index of row 0, for errors.
        Return Arrow's nested layout: the rows' offsets in words, the words' offsets in bytes, and the bytes.
        """
        data = cython.declare(cython.const[uint8_t][::1], data_array)
        offsets = cython.declare(cython.const[int64_t][::1], offset_array)
        is_null = cython.declare(cython.const[uint8_t][::1], null_array)
        count: cython.Py_ssize_t = len(offsets) - 1
        if offsets[0] < 0 or offsets[count] > len(data) or np.diff(offset_array).min(initial=0) < 0:
            raise InputError(f"column is damaged: its offsets must ascend, but do not after row {first_row}.")
        rows = np.zeros(count + 1, dtype=np.int64)
        row_ends = cython.declare(int64_t[::1], rows)
        writer: Utf8Writer = Utf8Writer(None, offsets[count] - offsets[0])
        source: cython.p_const_uchar = cython.address(data[0]) if len(data) else cython.NULL
        byte_offsets: ByteBuffer = ByteBuffer()
        buffer: TextBuffer = self.predictor.acquire_buffer()
        row: cython.Py_ssize_t
        with cython.nogil:
            for row in range(count):
                length: cython.Py_ssize_t = offsets[row + 1] - offsets[row]
                if length and not is_null[row]:  # a null row may cover any bytes
                    if not read_utf8(buffer, source + offsets[row], length, byte_offsets):
                        with cython.gil:
                            raise InputError(f"Row {first_row + row} of the column is not valid UTF-8.")
                    _write_words(
                        self, buffer, source + offsets[row], source + offsets[count], byte_offsets, writer
                    )
                row_ends[row + 1] = writer.n_words
        self.predictor.release_buffer(buffer)
        return rows, writer.get_word_offsets(), writer.get_bytes()


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _write_words(
    segmenter: Utf8Segmenter,
    buffer: TextBuffer,
    data: cython.p_const_uchar,
    end: cython.p_const_uchar,
    byte_offsets: ByteBuffer,
    writer: Utf8Writer,
) -> cython.int:
    segmenter.predictor.predict_boundaries(buffer, Stage.POSTPROCESS)
    count: cython.Py_ssize_t = collect_spans(
        segmenter.predictor, buffer, segmenter.whitespace, segmenter.search, segmenter.stop_words
    )
    return writer.write_spans(
        cython.cast(cython.pointer[Span], buffer.scratch.data), count, data, end, byte_offsets
    )
