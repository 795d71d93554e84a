"""Run the benchmarks on a tiny data directory. No test asserts a measured time."""

import itertools
import re

import pytest
import spacy
from spacy.tokens import Doc

from benchmarks import accuracy, calls, load, measure, speed, speed_cases, swap
from benchmarks.data import BenchmarkTexts, read_gold_sets, take_first_lines
from benchmarks.measure import BenchmarkCase, BenchmarkResult, ResourceUsage
from benchmarks.span_recall import read_person_spans
from tests.scripts.conftest import SENTENCES, run_script

LINES = ["".join(words) for words in SENTENCES]


@pytest.fixture
def context(data_directory, tmp_path):
    return speed_cases.BenchmarkContext(BenchmarkTexts(data_directory, 0.00001, tmp_path), "default")


@pytest.fixture(autouse=True)
def run_in_this_process(monkeypatch):
    """Skip the start-up of a new interpreter for each measurement."""
    for module in measure, speed, load:
        monkeypatch.setattr(module, "run_in_new_process", lambda function, *arguments: function(*arguments))


@pytest.mark.parametrize(("count", "expected"), [(0, []), (2, ["ab"]), (3, ["ab", "cd"]), (9, ["ab", "cd"])])
def test_take_first_lines_returns_shortest_sufficient_prefix(count, expected):
    assert take_first_lines(["ab", "cd"], count) == expected


def test_read_gold_sets_uses_last_tenth_of_training_files(data_directory):
    assert list(read_gold_sets(data_directory).values()) == [SENTENCES] * 7
    assert read_gold_sets(data_directory, dev=True)["PKU"] == SENTENCES[-1:]


def test_generate_queries_partitions_text(data_directory, tmp_path):
    queries = BenchmarkTexts(data_directory, 1, tmp_path).generate_queries()
    assert len(queries) > 3 and all(4 <= len(query) <= 15 for query in queries)
    assert "".join(LINES * 4).startswith("".join(queries))


def test_run_benchmark_reports_medians_of_first_and_fastest_later_pass():
    seconds = iter([9, 3, 2, 1, 5, 6, 7, 4, 8])
    case = BenchmarkCase(
        10, {"self-timed": lambda: ResourceUsage(next(seconds), 50), "clocked": lambda: None}
    )
    assert measure.run_benchmark(lambda: case, 3, 2, itertools.count().__next__) == {
        "self-timed": BenchmarkResult(10, 7, 4, 50),
        "clocked": BenchmarkResult(10, 1, 1, None),
    }


def test_benchmark_rows_divides_baseline_time_by_ours():
    results = {"ours": BenchmarkResult(1000, 2e-5, 1e-5, None), "other": BenchmarkResult(1000, 6e-5, 4e-5, 8)}
    table = speed.benchmark_rows(lambda row: results, [speed_cases.Row("task", "2x", None)])
    assert table.splitlines()[2] == "| task | other | 20 / 10 ns | 60 / 40 ns, 8 MB | 3.00x | 4.00x | 2x |"


def test_speed_runs_every_name_after_rows_option(data_directory, tmp_path):
    pytest.importorskip("rjieba")
    names = ["cut-chat", "doc-news", "zone-mixed", "pipe", "component", "line", "user-words", "arrow"]
    options = ["--rows", *names, "--processes", "1", "--scale", "0.00001", "--output", tmp_path]
    assert run_script(speed.main, data_directory, *options) == 0
    titles = set(re.findall(r"^\| (.*?) \|", (tmp_path / "speed.md").read_text("utf-8"), re.MULTILINE))
    rows = {name: row for table in speed_cases.TABLES.values() for name, row in table.items()}
    assert titles == {"task", "---", *(rows[name].title for name in names)}


def test_speed_rejects_unknown_row(data_directory, capsys):
    assert run_script(speed.main, data_directory, "--rows", "pipe", "pipes") == 2
    assert "'pipes' is not one of" in capsys.readouterr().err


def test_benchmark_dictionary_calls_reports_clock_differences(context):
    rows = calls._benchmark_dictionary_calls(context, itertools.count().__next__).splitlines()
    assert [row.endswith("| 1,000.00 | 1,000.00 |") for row in rows[2:]] == [True] * 4


def test_read_person_spans_keeps_six_mentions_of_each_name(tmp_path):
    line = '{"text": "王松和王去北京", "entities": [[0, 2, "PER"], [3, 4, "PER"], [5, 7, "LOC"]]}\n'
    (tmp_path / "names.jsonl").write_text(8 * line, encoding="utf-8")
    assert list(read_person_spans(tmp_path / "names.jsonl")) == 6 * [("王松和王去北京", {(0, 2)})]


def test_accuracy_restores_characters_that_baseline_drops():
    sets = {"set": [["我们", "，", "音乐"]]}
    assert [scores.f1 for scores in accuracy.score_gold_sets(lambda text: ["我们", "音乐"], sets)] == [1]


def test_compute_agreement_is_f1_of_token_spans():
    vocab = spacy.blank("zh").vocab
    original, swapped = (
        Doc(vocab, words, [False] * len(words)) for words in (["我", "们", "好"], ["我们", "好"])
    )
    assert swap.compute_agreement(swap._LAYERS["tokens"], [original], [swapped]) == 40


def test_generate_unique_sentences_never_repeats():
    assert len(set(itertools.islice(load._generate_unique_sentences("哈" * 30), 100))) == 100


def test_jieba_module_times_selected_row(data_directory, monkeypatch, capsys):
    pytest.importorskip("jieba")
    pytest.importorskip("rjieba")
    from benchmarks import jieba_module

    default_tokenizer = jieba_module.our_jieba.dt
    monkeypatch.setattr(default_tokenizer, "segmenter", default_tokenizer.segmenter)  # the script replaces it
    assert run_script(jieba_module.main, data_directory, "--rows", "lcut", "--processes", "1") == 0
    assert re.search(r"\n\| lcut \| [-+]\d+%( \| [\d,]+){4} \|\n\n$", capsys.readouterr().out)
