"""Run the logic of the experiments on tiny inputs."""

import json

import numpy as np
import pytest

from experiments import bakeoff, character_vectors, folds, morphemes, reproduce, rules, runs
from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.core.model import UntrainedModel
from spacy_greedycws.evaluation import score
from tests.scripts.conftest import SENTENCES, run_script

RESULT = {
    **dict.fromkeys(["f1", "linear_f1", "dev_f1", "clauses_f1", "authors_f1"], 0.95),
    **{"oov_recall": 0.5, "epochs": 7, "training_seconds": 90, "test_seconds": 2, "peak_megabytes": 2048},
}


def write_cached_result(directory, **changes):
    directory.mkdir()
    (directory / "result.json").write_text(json.dumps(RESULT | changes))


def test_split_folds_tests_each_sentence_once():
    assert list(folds.split_folds([0, 1, 2, 3, 4], 2)) == [([1, 3], [0, 2, 4]), ([0, 2, 4], [1, 3])]


def test_cross_validate_matches_scoring_all_sentences_together():
    segmenter = Segmenter(UntrainedModel())
    segmenter.add_words(["喜欢", "究生", "起源"], "always")
    expected = score(SENTENCES, (segmenter.cut("".join(words)) for words in SENTENCES))
    actual = folds.cross_validate(lambda sentences: segmenter, SENTENCES, 3)
    assert expected.crossings > 0
    assert (actual.f1, actual.crossings) == pytest.approx((expected.f1, expected.crossings))
    assert actual.oov_rate == pytest.approx(10 / 17)  # the words that occur in only one sentence


@pytest.mark.parametrize(
    ("words", "expected"),
    [(["我们", "3.5", "。"], 0), (["好", "1", "2", "元"], 0.5), (["好，好", "的"], 0.5)],
)
def test_compute_excluded_fraction_counts_conflicts_with_rules(words, expected):
    assert rules.compute_excluded_fraction(words) == expected


def test_rules_prints_row_for_each_corpus(data_directory, capsys):
    assert run_script(rules.main, data_directory / "bakeoff2005") == 0
    assert capsys.readouterr().out.count("| 0.000% | 0.000% |") == 4


def test_morphemes_measures_only_matching_systems(data_directory, capsys, monkeypatch):
    monkeypatch.setattr(morphemes, "read_weibo", lambda data: SENTENCES * 4)  # a sentence for each fold
    assert run_script(morphemes.main, data_directory, "--only", "bundled model alone") == 0
    (row,) = capsys.readouterr().out.splitlines()[2:]
    assert row.count("| 100.0 / 0.0 / 100") == 3


def test_user_words_reports_recall_of_listed_names(data_directory, capsys):
    pytest.importorskip("jieba")
    from experiments import user_words

    assert run_script(user_words.main, data_directory) == 0
    output = capsys.readouterr().out
    assert output.startswith("1 names, which occur 2 times in 8 words")
    assert "| always | 100.0 | 0 | 0 | 100.00 |" in output


def test_segment_with_given_words_copies_gold_punctuation():
    actual = runs._segment_with_given_words(
        Segmenter(UntrainedModel()), ["我们", "！？", "好"], runs._is_punctuation
    )
    assert actual == ["我", "们", "！？", "好"]


def test_evaluate_model_scores_each_protocol(data_directory):
    result = runs._evaluate_model(Segmenter.load(), "pku", data_directory / "bakeoff2005")
    assert [result[key] for key in ("f1", "clauses_f1", "authors_f1", "linear_f1")] == [1] * 4


def test_bakeoff_summarizes_cached_results(tmp_path, capsys):
    for name in "pku-closed-0", "msr-closed-0", "cityu-closed-0", "as-closed-0":
        write_cached_result(tmp_path / name)
    write_cached_result(tmp_path / "pku-closed-1", f1=0.97)
    assert run_script(bakeoff.main, tmp_path, "--no-open-track", "--seeds", 2, "--output", tmp_path) == 0
    expected = "| pku, closed | 96.00 (95.00 to 97.00) | 95.00 | 50.0 | 95.00 | 1.5 min, 2.0 GB |"
    assert expected in capsys.readouterr().out


def test_reproduce_plans_run_for_every_table_row(tmp_path):
    planned_runs, _ = reproduce.plan_runs(tmp_path / "vectors.txt")
    for run in planned_runs:
        write_cached_result(tmp_path / run.name, f1=0.9 if run.name == "pku" else 0.95)
    assert run_script(reproduce.main, tmp_path, tmp_path / "vectors.txt", "--output", tmp_path) == 0
    assert "| 1 | 90.00 | 1.5 min | 2.00 s |\n| 2 | 95.00 |" in (tmp_path / "tables.md").read_text()
    assert (tmp_path / "paper.png").read_bytes().startswith(b"\x89PNG")


def test_merge_character_names_makes_each_name_one_word():
    pytest.importorskip("peft")
    from experiments.novels import merge_character_names

    assert merge_character_names("三侠五义", [["见白", "玉", "堂来", "了"]]) == [["见", "白玉堂", "来", "了"]]


def test_adapting_selects_frequent_missegmented_han_words():
    pytest.importorskip("peft")
    from experiments.adapting import extract_terms, find_often_missegmented_words

    segmenter = Segmenter(UntrainedModel())
    segmenter.add_words(["喜欢"])
    reference = [["青岚", "喜欢", "A股"]] * 15 + [["雾港"]] * 14
    assert find_often_missegmented_words(segmenter, reference) == {"青岚"}
    assert extract_terms(
        Segmenter(UntrainedModel()), [["青岚", "雾港"], ["青岚", "雾港"], ["雾", "港", "一次"]]
    ) == {"青岚"}


def test_character_vectors_are_similar_for_similar_contexts(tmp_path):
    lines = [f"我吃{food}了" for food in "鱼虾肉"] + [f"一朵{colour}花" for colour in "红黄蓝"]
    (tmp_path / "text.txt").write_text("\n".join(lines * 3), "utf-8")
    character_vectors.main(tmp_path, output := tmp_path / "new" / "characters.vec", width=8)
    sizes, *rows = (line.split() for line in output.read_text("utf-8").splitlines())
    vectors = {key: np.array(values, float) for key, *values in rows}
    assert sizes == ["12", "8"]
    assert vectors["鱼"] @ vectors["虾"] > 0.99 > 0.01 > abs(vectors["鱼"] @ vectors["红"])


def test_character_vectors_rejects_insufficient_text(tmp_path):
    (tmp_path / "text.txt").write_text("研究生命", "utf-8")
    with pytest.raises(InputError, match="Add text"):
        character_vectors.main(tmp_path, tmp_path / "characters.vec")
