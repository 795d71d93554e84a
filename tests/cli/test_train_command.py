import json
import re
import shutil
from pathlib import Path

import pytest
import spacy

from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.cli import run_command
from spacy_greedycws.core.model import UntrainedModel
from spacy_greedycws.corpus import Sentence, read_sentences
from spacy_greedycws.evaluation import score
from spacy_greedycws.training import run as training_run
from spacy_greedycws.training.regression_check import RegressionCheck
from tests.util import ROOT

SAMPLE = ROOT / "assets" / "training" / "sample_training.utf8"
SHORT_RUN_OPTIONS = "--training.max_epochs 2 --training.eval_frequency=1"
NEW_WORD = "蓝莓星球"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = SAMPLE.read_text("utf-8").splitlines()[:58] + [f"我们 喜欢 {NEW_WORD} 。"] * 2
    Path("corpus.txt").write_text("\n".join(lines), "utf-8")


def run_train(arguments):
    return run_command(f"train {arguments} {SHORT_RUN_OPTIONS}".split())


def read_performance(directory):
    return json.loads(Path(directory, "meta.json").read_bytes())["performance"]


def test_refit_trains_on_dev_sentences_but_keeps_first_scores():
    assert run_train("corpus.txt --output first --no-refit") == 0
    assert run_train("corpus.txt --output second") == 0
    assert not Segmenter.load("first").model.contains_word(NEW_WORD)
    assert Segmenter.load("second").model.contains_word(NEW_WORD)
    assert read_performance("second/model-best") == read_performance("first")
    for directory in "second", "second/model-best":
        nlp = spacy.load(directory)
        assert [token.text for token in nlp("研究生命的起源")] == ["研究", "生命", "的", "起源"]
        assert nlp.config["training"]["logger"]["@loggers"].startswith("spacy.")


def test_train_accepts_zero_dropout_and_warns_of_weak_model(capsys):
    assert run_train("corpus.txt --output model --training.dropout 0") == 0
    assert spacy.load("model").config["training"]["dropout"] == 0
    assert re.search(
        r"far below the bundled one: F1 is .*% against .*%.*\n.*--base default", capsys.readouterr().out
    )


def test_train_excludes_dev_corpus_from_training():
    Path("dev.txt").write_text("他 住 在 草莓星球 。", "utf-8")
    assert run_train("corpus.txt --dev dev.txt --output model") == 0
    model = Segmenter.load("model").model
    assert model.contains_word(NEW_WORD) and not model.contains_word("草莓星球")


def test_fine_tuning_in_place_keeps_user_words(capsys):
    base = Segmenter.load()
    base.add_words(["喜欢音乐"])
    base.save("model")
    assert run_train("corpus.txt --base model --output model --overwrite") == 0
    assert "% before, " in capsys.readouterr().out
    fine_tuned = Segmenter.load("model")
    assert fine_tuned.model.contains_word(NEW_WORD)
    assert fine_tuned.cut("我们喜欢音乐") == ["我们", "喜欢音乐"]

    Path("gold.txt").write_text(f"我们 喜欢 {NEW_WORD} 。", "utf-8")
    assert (
        run_command(["evaluate", "gold.txt", "--json"])
        == run_command(["evaluate", "gold.txt", "--json", "-m", "model"])
        == 0
    )
    before, after = map(json.loads, capsys.readouterr().out.splitlines())
    assert after["base_oov_rate"] == before["oov_rate"] > after["oov_rate"]


def test_train_rejects_model_that_regresses_on_reference_sentences(capsys):
    sentences = [Sentence(line, list("".join(words))) for line, words, _, _ in read_sentences(SAMPLE)]
    Path("model").mkdir()
    Path("model/notes.txt").touch()
    with pytest.raises(InputError, match=r"clearly worse .* against .* on ordinary sentences"):
        training_run.train_pipeline(
            "finetune",
            sentences[:-20],
            sentences[-20:],
            Path("model"),
            {"training.max_steps": 1},
            refit=False,
            overwrite=False,
            quiet=True,
        )
    assert [path.name for path in Path("model").iterdir()] == ["notes.txt"]
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("dev_f1", "words", "reference_f1", "is_regression"),
    [
        (0.90, 10_000, 0.95, True),
        (0.90, 50, 0.95, False),
        (0.98, 10_000, 0.82, False),
        (0.98, 10_000, 0.43, True),
        (0.95, 10_000, 0.82, True),
    ],
)
def test_regression_check_tolerates_noise_and_other_word_standard(dev_f1, words, reference_f1, is_regression):
    base = score([["好"]], [["好"]])._replace(f1=0.95, gold_words=words)
    check = RegressionCheck((base, base._replace(f1=dev_f1)), (base, base._replace(f1=reference_f1)))
    assert bool(check.describe_regression()) == is_regression


@pytest.mark.parametrize("has_model", [False, True])
def test_train_keeps_best_model_when_interrupted_during_copy(monkeypatch, has_model):
    if has_model:
        Segmenter(UntrainedModel()).save("model")
    copy_pipeline = training_run._copy_pipeline

    def raise_interrupt(*arguments):
        raise KeyboardInterrupt

    def copy_then_interrupt_next_copy(*arguments):
        copy_pipeline(*arguments)
        monkeypatch.setattr(shutil, "copytree", raise_interrupt)

    monkeypatch.setattr(training_run, "_copy_pipeline", copy_then_interrupt_next_copy)
    assert (
        run_command(["train", "corpus.txt", "-o", "model", "--overwrite", "--training.eval_frequency", "1"])
        == 130
    )
    assert spacy.load(
        "model/model-unfinished" if has_model else "model"
    ).tokenizer.segmenter.model.contains_word("的")
    assert Segmenter.load("model").model.contains_word("的") != has_model


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.txt -o model", "Cannot read missing.txt"),
        ("empty.txt -o model", "empty.txt is empty"),
        ("small.txt -o model", "small.txt is too small"),
        ("raw.txt -o model", "raw.txt is not segmented"),
        ("corpus.txt --dev raw.txt -o model", "raw.txt is not segmented"),
        ("corpus.txt --base nowhere -o model", "nowhere is not a directory"),
        ("corpus.txt --config nothing -o model", "or one of cascade"),
        ("corpus.txt --config small.txt -o model", "small.txt or an override of it is wrong"),
        ("corpus.txt -o model --training.max_steps many", "max_steps"),
        ("corpus.txt -o model --trainig.max_steps 1", "trainig"),
        ("corpus.txt -o model --epochs 3", "--epochs is neither an option"),
        ("corpus.txt -o model --training.max_epoch 3", "The nearest is training.max_epochs"),
        ("corpus.txt -o model --paths.bse default", "The nearest is paths.base"),
        ("corpus.txt -o model --components.greedycws_trainer.learner.boundary.rate 1,5", "must be a number"),
        ("corpus.txt -o model --paths.dev small.txt", "--dev"),
        ("corpus.txt -o model --dev corpus.txt", "in the training corpus too"),
        ("corpus.txt -o old", "--overwrite"),
    ],
)
def test_train_rejects_invalid_input_before_training(capsys, arguments, message):
    Path("empty.txt").write_text("\n")
    Path("small.txt").write_text("我们 喜欢\n" * 9, "utf-8")
    Path("raw.txt").write_text(SAMPLE.read_text("utf-8").replace("  ", "").replace("，", "， "), "utf-8")
    Segmenter(UntrainedModel()).save("old")
    assert run_train(arguments) != 0
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert not list(Path("model").glob("*"))
