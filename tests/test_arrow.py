from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.arrow import cut_column

SEGMENTER = Segmenter.load()
ROWS = ["研究生命的起源", None, "", " 用 Python 写代码😀\n", "研究生命的起源", None]


def segment_rows(rows, whitespace=True):
    return [None if text is None else SEGMENTER.cut(text, whitespace=whitespace) for text in rows]


def segment_column(column, **options):
    result = cut_column(SEGMENTER, column, **options)
    result.validate(full=True)
    return result.to_pylist()


def create_unvalidated_array(rows):
    return pa.array(rows, pa.binary()).view(pa.string())


@settings(derandomize=True, deadline=None)
@given(
    rows=st.lists(
        st.none() | st.text(st.sampled_from("研究生命，a \u3000\u0301") | st.characters(codec="utf-8"))
    ),
    whitespace=st.booleans(),
)
def test_cut_column_matches_cut(rows, whitespace):
    assert segment_column(rows, whitespace=whitespace) == segment_rows(rows, whitespace)


@pytest.mark.parametrize(
    "create_column",
    [
        pa.array,
        lambda rows: pa.array(rows, pa.large_string()),
        lambda rows: pa.array(rows, pa.string_view()),
        lambda rows: pa.array(rows).dictionary_encode(),
        lambda rows: pa.chunked_array([rows[:1], [], rows[1:]], pa.string()),
        pd.Series,
        lambda rows: pd.Series(rows, dtype=object),
        lambda rows: pd.Series(rows, dtype="category"),
        pl.Series,
        lambda rows: pl.Series(rows, dtype=pl.Categorical),
    ],
)
def test_cut_column_accepts_string_column_types_and_slices(create_column):
    assert segment_column(create_column(ROWS * 3)) == segment_rows(ROWS * 3)
    assert segment_column(create_column(ROWS * 3)[9:16]) == segment_rows(ROWS * 3)[9:16]
    assert segment_column(create_column(ROWS)[:0]) == []


@pytest.mark.parametrize(
    "column",
    [
        [np.nan, None],
        np.full(2, np.nan),
        pa.array([np.nan, None]),
        pa.array([np.nan, None]).dictionary_encode(),
        pa.nulls(2, pa.int64()),
        pl.Series([np.nan, None]),
        *(pd.Series([np.nan, None], dtype=dtype) for dtype in (float, object, "category", "Int64")),
    ],
)
def test_cut_column_returns_nulls_for_all_missing_column(column):
    assert segment_column(column) == [None, None]
    assert segment_column(column[:0]) == []


@pytest.mark.parametrize("missing", [np.nan, np.float32("nan"), pd.NA, pd.NaT])
@pytest.mark.parametrize("create_column", [list, iter, pd.Series])
def test_cut_column_treats_missing_cell_as_null(create_column, missing):
    assert segment_column(create_column([missing, "音乐", missing])) == [None, ["音乐"], None]


@pytest.mark.parametrize("cell", [666, 1.5, True, 10**30, pd.Timestamp("2024-01-02"), ["a"]])
@pytest.mark.parametrize("create_column", [list, iter, pd.Series])
@pytest.mark.parametrize("row", [0, 2])
def test_cut_column_reports_row_of_non_string_cell(create_column, cell, row):
    cells = ["音乐", np.nan]
    cells.insert(row, cell)
    with pytest.raises(TypeError, match=f"Row {row} .* got {type(cell).__name__} "):
        segment_column(create_column(cells))


def test_cut_column_reports_row_of_lone_surrogate():
    with pytest.raises(InputError, match="Row 1 "):
        segment_column(["音乐", "\ud800"])


def test_cut_column_result_type_follows_input_type():
    assert cut_column(SEGMENTER, pa.array(ROWS)).type == pa.list_(pa.string())
    assert cut_column(SEGMENTER, pa.array(ROWS, pa.large_string())).type == pa.large_list(pa.large_string())


def test_cut_column_preserves_order_across_threads():
    rows = [f"第{index}次研究生命的起源" if index % 7 else None for index in range(30_000)]
    rows[100] = "很长的一行" * 30_000
    assert segment_column(rows, threads=3) == segment_rows(rows)


def test_cut_column_result_converts_to_pandas_and_polars():
    words = cut_column(SEGMENTER, ROWS)
    assert pl.Series(words).to_list() == segment_rows(ROWS)
    assert pd.Series(pd.arrays.ArrowExtensionArray(words))[0] == segment_rows(ROWS)[0]


def test_cut_column_accepts_chunked_arrow_array_protocol():
    class Chunked:  # as a column of pandas 2 does
        def __arrow_array__(self, type=None):
            return pa.chunked_array([ROWS, ROWS])

    assert segment_column(Chunked()) == segment_rows(ROWS * 2)


def test_cut_column_works_in_hugging_face_datasets():
    datasets = pytest.importorskip("datasets")
    dataset = datasets.Dataset.from_dict({"text": ROWS}).with_format("arrow")
    dataset = dataset.map(
        lambda rows: rows.append_column("words", cut_column(SEGMENTER, rows["text"])),
        batched=True,
        batch_size=4,
    )
    assert dataset.to_dict()["words"] == segment_rows(ROWS)


def test_cut_column_handles_large_offsets_and_nonempty_nulls():
    text = "研究生命的起源".encode()
    data = np.zeros(2**31 + 100, np.uint8)  # pages that are never touched take no memory
    data[-50:], data[-len(text) :] = 0xFF, list(text)
    offsets = np.array([len(data) - 50, len(data) - len(text), len(data)])
    buffers = map(pa.py_buffer, [offsets, data, bytes([0b10])])
    assert segment_column(pa.LargeStringArray.from_buffers(2, *buffers)) == segment_rows(
        [None, "研究生命的起源"]
    )


def test_utf8_validation_matches_python():
    leads = [0x7F, 0x80, 0xC1, 0xC2, 0xDF, 0xE0, 0xED, 0xEF, 0xF0, 0xF4, 0xF5, 0xF8]
    tails = [b"", b"\x7f", b"\x80", b"\x8f", b"\x90", b"\x9f", b"\xa0", b"\xbf", b"\xc0"]
    endings = [b"", b"\x80", b"a", b"\xbf\xbf", b"\x80a", b"a\x80"]
    for lead, tail, ending in product(leads, tails, endings):
        row = bytes([lead, *tail]) + ending
        column = create_unvalidated_array([row, b"\x80\x80\x80"])[
            :1
        ]  # what follows a row must not complete it
        try:
            text = row.decode()
        except UnicodeDecodeError:
            with pytest.raises(InputError, match="not valid UTF-8"):
                segment_column(column)
        else:
            assert segment_column(column) == segment_rows([text])


def test_cut_column_reports_row_of_invalid_utf8():
    column = pa.chunked_array(
        [create_unvalidated_array([b"ok"] * 3), create_unvalidated_array([b"ok", "中文".encode("gbk")])]
    )
    with pytest.raises(InputError, match="Row 4 "):
        segment_column(column, threads=2)


def test_cut_column_rejects_unordered_offsets():
    column = pa.StringArray.from_buffers(3, pa.py_buffer(np.int32([0, 900, 2, 4])), pa.py_buffer(b"abcd"))
    with pytest.raises(InputError, match="damaged"):
        segment_column(column)


@pytest.mark.parametrize(
    ("column", "message"), [("一句话", "not one str"), ([1, 2], "int64"), (pa.array([b"a"]), "binary")]
)
def test_cut_column_rejects_other_types(column, message):
    with pytest.raises(TypeError, match=message):
        segment_column(column)
