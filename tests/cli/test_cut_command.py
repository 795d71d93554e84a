"""`greedycws cut`: protection of the model files, and the options that it shares with the API."""

import pytest

from spacy_greedycws import Segmenter
from spacy_greedycws.cli import run_command
from spacy_greedycws.core.model import UntrainedModel


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Segmenter(UntrainedModel()).save("model")
    (tmp_path / "text.txt").write_text("青岚 Wi-Fi\n", "utf-8")


def test_cut_rejects_model_file_as_output(tmp_path, capsys):
    before = (tmp_path / "model/segmenter.npz").read_bytes()
    assert run_command(["cut", "text.txt", "-m", "model", "-o", "model/segmenter.npz"]) == 1
    assert "is also an input" in capsys.readouterr().err
    assert (tmp_path / "model/segmenter.npz").read_bytes() == before


@pytest.mark.parametrize(
    ("options", "line"),
    [([], "青/岚/Wi-Fi"), (["--whitespace"], "青/岚/ /Wi-Fi"), (["--search"], "青/岚/Wi-Fi/Wi/Fi")],
)
def test_cut_applies_whitespace_and_search_options(tmp_path, options, line):
    assert (
        run_command(["cut", "text.txt", "-m", "model", "--delimiter", "/", "-o", "words.txt", *options]) == 0
    )
    assert (tmp_path / "words.txt").read_text("utf-8") == f"{line}\n"
