"""A training run leaves no private token in its output, and no unchecked model after an interruption."""

import json
import os
import signal
import subprocess
import sys
import zipfile

import pytest
import spacy
from spacy.cli.train import train

from spacy_greedycws.cli import run_command
from spacy_greedycws.corpus import Sentence, read_sentences
from spacy_greedycws.training import run
from tests.util import ROOT

SAMPLE = ROOT / "assets" / "training" / "sample_training.utf8"
PRIVATE_TOKENS = [
    "13912345678",
    "li.na@example.org",
    "11010119900307123X",
    "Zebrowski",
    "8842917号院",
    "Привет",
]
DEV_WORD = "草莓星球"


@pytest.fixture(autouse=True)
def corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = SAMPLE.read_text("utf-8").splitlines()[:20] + [f"请 联系 {token} 。" for token in PRIVATE_TOKENS]
    (tmp_path / "private-corpus.txt").write_text("\n".join(lines), "utf-8")
    (tmp_path / "private-dev.txt").write_text(f"他 住 在 {DEV_WORD} 。", "utf-8")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """Train a small base. It lacks the private tokens' shapes, so they count as learned words."""
    directory = tmp_path_factory.mktemp("base")
    assert (
        run_command(["train", str(SAMPLE), "-o", str(directory), "--no-refit", "--training.max_steps=1"]) == 0
    )
    return str(directory)


def assert_no_private_text(directory):
    for path in filter(os.path.isfile, directory.rglob("*")):
        content = path.read_bytes()
        if path.suffix == ".npz":
            with zipfile.ZipFile(path) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        elif path.suffix == ".json":
            content = json.dumps(json.loads(content), ensure_ascii=False).encode()
        for text in *PRIVATE_TOKENS, DEV_WORD, "private-corpus", "private-dev":
            for encoding in "utf-8", "utf-32-le":
                assert text.encode(encoding) not in content, (path, text)
    nlp = spacy.load(directory / "model-best")
    assert nlp.tokenizer.segmenter.model.contains_word("联系")
    assert not nlp.tokenizer.segmenter.model.contains_word(DEV_WORD)


@pytest.mark.parametrize(
    "options",
    ["--training.before_to_disk null", "--base BASE --keep-worse", "--config morphemes --paths.pos null"],
)
def test_train_saves_no_private_text(tmp_path, base, options):
    command = f"train private-corpus.txt --dev private-dev.txt -o model --training.max_steps 1 {options}"
    assert run_command([base if argument == "BASE" else argument for argument in command.split()]) == 0
    assert_no_private_text(tmp_path / "model")


def test_spacy_train_saves_no_private_text(tmp_path):
    overrides = {"paths.train": "private-corpus.txt", "paths.dev": "private-dev.txt", "training.max_steps": 1}
    train(ROOT / "configs" / "cascade.cfg", tmp_path / "model", overrides=overrides)
    assert_no_private_text(tmp_path / "model")


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs SIGHUP")
def test_sighup_removes_temporary_corpus_and_partial_files(tmp_path):
    (temporary_directory := tmp_path / "temporary").mkdir()
    # The signal arrives while a checkpoint's `.partial` file is open in the output directory.
    program = """
import os, pathlib, signal
from spacy_greedycws.cli import main
signal.signal(signal.SIGHUP, signal.SIG_DFL)
os.fsync = lambda _: any(pathlib.Path("model").rglob("*.partial")) and signal.raise_signal(signal.SIGHUP)
main()
"""
    command = [sys.executable, "-c", program, "train", "private-corpus.txt", "-o", "model"]
    process = subprocess.run(command, env=os.environ | {"TMPDIR": str(temporary_directory)}, check=False)
    assert process.returncode == 128 + signal.SIGHUP
    assert not [*temporary_directory.iterdir(), *tmp_path.rglob("*.partial")]


@pytest.mark.parametrize("is_mislabelled", [False, True])
def test_interrupted_fine_tuning_keeps_checkpoint_only_if_it_passes_check(
    tmp_path, monkeypatch, base, is_mislabelled
):
    sentences = list(read_sentences(SAMPLE))
    if is_mislabelled:
        sentences = [Sentence(index, list("".join(gold.words))) for index, gold in enumerate(sentences)]
    run_training = run.run_training

    def train_and_interrupt(*arguments, **keywords):
        run_training(*arguments, **keywords)
        raise KeyboardInterrupt

    monkeypatch.setattr(run, "run_training", train_and_interrupt)
    output, overrides = tmp_path / "model", {"training.max_steps": 1, "paths.base": base}
    if not is_mislabelled:  # scaling down the weights of so small a base would be a regression
        overrides["components.greedycws_trainer.learner.boundary.base_weight"] = 1.0
    with pytest.raises(KeyboardInterrupt):
        run.train_pipeline(
            "finetune", sentences[:-20], sentences[-20:], output, overrides, refit=False, overwrite=False
        )
    assert any(output.iterdir()) != is_mislabelled
