"""Runs Spark in local mode, which needs Java: `pytest tests/spark/check_spark.py`."""

import os
import sys
from collections.abc import Iterator

import pyarrow as pa
import pytest
from pyspark.errors import PythonException
from pyspark.sql import SparkSession
from pyspark.sql.functions import arrow_udf

from spacy_greedycws import Segmenter
from spacy_greedycws.core.model import UntrainedModel
from spacy_greedycws.spark import cut_column

ROWS = ["研究生命的起源", None, "", " 用 Python 写代码😀\n", "我报名了Tiny Lamp夏令营"] * 200


@pytest.fixture(scope="module")
def spark():
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", "50").getOrCreate() as session:
        yield session


@pytest.fixture(scope="module")
def frame(spark):
    return spark.createDataFrame(list(enumerate(ROWS)), "id long, text string").repartition(8)


def collect_column(frame, column):
    return [words for _, words in sorted(frame.select("id", column).collect())]


def segment_rows(segmenter, **options):
    return [None if text is None else segmenter.cut(text, **options) for text in ROWS]


@pytest.mark.parametrize("whitespace", [True, False])
def test_cut_column_matches_cut(frame, whitespace):
    segmenter = Segmenter.load()
    words = collect_column(frame, cut_column(segmenter, "text", whitespace=whitespace))
    assert words == segment_rows(segmenter, whitespace=whitespace)


def test_workers_receive_model_and_user_dictionary(frame):
    segmenter = Segmenter(UntrainedModel())
    segmenter.add_words(["Tiny Lamp夏令营"])
    words = collect_column(frame, cut_column(segmenter, frame.text))
    assert words == segment_rows(segmenter)
    assert words[4] == ["我", "报", "名", "了", "Tiny Lamp夏令营"]


def test_cut_column_accepts_large_arrow_types(spark, frame):
    segmenter = Segmenter.load()
    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", "true")
    words = collect_column(frame, cut_column(segmenter, "text"))
    spark.conf.unset("spark.sql.execution.arrow.useLargeVarTypes")
    assert words == segment_rows(segmenter)


@pytest.mark.parametrize("expression", ["null", "string(null)", "double('NaN')", "int(null)"])
def test_cut_column_returns_nulls_for_all_missing_column(spark, expression):
    frame = spark.range(2).selectExpr("id", f"{expression} as text")
    assert collect_column(frame, cut_column(Segmenter.load(), "text")) == [None, None]


def test_cut_column_rejects_numeric_column(spark):
    with pytest.raises(PythonException, match="column must contain strings, got int64"):
        collect_column(spark.range(2), cut_column(Segmenter.load(), "id"))


def test_worker_caches_model_across_tasks(frame):
    segmenter = Segmenter(UntrainedModel())
    segmenter.add_words(["生命"])

    # Of the same kind as ours, so that Spark runs the two in one worker.
    @arrow_udf("struct<hits: long, misses: long>")
    def get_cache_statistics(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        from spacy_greedycws.spark import _load_segmenter

        for words in batches:
            hits, misses, *_ = _load_segmenter.cache_info()
            yield pa.array([{"hits": hits, "misses": misses}] * len(words))

    cache_statistics = collect_column(frame, get_cache_statistics(cut_column(segmenter, "text")))
    assert any(row.hits for row in cache_statistics)
    assert max(row.misses for row in cache_statistics) <= 3  # this file makes three different segmenters
