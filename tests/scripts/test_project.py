"""project.yml, run on a copy of the project in a directory whose name has a space."""

import json
import runpy
import shutil
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import spacy
from weasel.cli.assets import project_assets
from weasel.cli.run import check_rerun, project_run, update_lockfile
from weasel.util import load_project_config

from spacy_greedycws import InputError, Segmenter, cli
from spacy_greedycws.corpus import read_corpus
from tests.util import ROOT

SAMPLE = ROOT / "assets" / "training" / "sample_training.utf8"
WORKFLOW = runpy.run_path(str(ROOT / "scripts" / "workflow.py"))
DOWNLOADS = [Path(name).name for name in WORKFLOW["OFFICIAL_HASHES"]]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    project = tmp_path / "my project"
    for name in "assets", "configs", "experiments", "scripts":
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns(*DOWNLOADS))
    shutil.copy(ROOT / "project.yml", project)
    monkeypatch.chdir(project)
    return project


def run_step(*arguments):
    return cli.run_command(arguments, WORKFLOW["app"])


def test_workflow_trains_and_packages_sample(project, monkeypatch, capfd):
    shutil.move("assets", "my 数据")
    monkeypatch.setenv("PATH", "")
    Path("my 数据/my words.txt").write_text("青岚湾\n", "utf-8")
    overrides = "training.max_epochs=2 paths.word_lists=['my 数据/my words.txt']"
    project_run(project, "train", overrides={"vars.data": "my 数据", "vars.overrides": overrides})
    assert Segmenter.load("training/sample/cascade").model.contains_word("青岚湾")
    assert capfd.readouterr().out.endswith("spacy project run train . --vars.corpus pku\n")
    sentences = list(read_corpus(SAMPLE))
    assert list(read_corpus("corpus/sample/dev.spacy")) == sentences[-(len(sentences) // 10) :]
    assert json.loads(Path("metrics/sample/cascade.json").read_bytes())["f1"] > 0.7

    project_run(project, "package", overrides={"vars.build": "none"})  # building a wheel needs the network
    package = project / "packages" / "zh_sample_cascade-1.0.0"
    shutil.copy(package / "meta.json", package / "zh_sample_cascade")  # as its setup.py does
    monkeypatch.syspath_prepend(package)
    nlp = spacy.util.load_model_from_package("zh_sample_cascade")
    assert any(name.replace("-", "_").startswith("spacy_greedycws") for name in nlp.meta["requirements"])
    assert [token.text for token in nlp("研究生命的起源")] == ["研究", "生命", "的", "起源"]


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ("", []),
        ("a.b=5  c.d='two words'", ["a.b=5", "c.d=two words"]),
        ("a.b=[6, 40] 'c.d=[1, 2]' e.f=[]", ["a.b=[6, 40]", "c.d=[1, 2]", "e.f=[]"]),
        ("a.b=[my names.txt, 'x, [y].txt'] c.d=1", ['a.b=["my names.txt", "x, [y].txt"]', "c.d=1"]),
    ],
)
def test_split_overrides_parses_lists(overrides, expected):
    assert list(WORKFLOW["split_overrides"](overrides)) == expected


@pytest.mark.parametrize("overrides", ["a.b=[1, 2", "a.b='open", "a.b 5"])
def test_split_overrides_rejects_malformed_input(overrides):
    with pytest.raises(InputError, match=r"overrides cannot be read at a\.b"):
        list(WORKFLOW["split_overrides"](overrides))


def test_workflow_reruns_steps_after_input_changes(project):
    text = Path("corpus/text/posts.txt")
    text.parent.mkdir(parents=True)
    text.write_text("研究生命", "utf-8")
    commands = {command["name"]: command for command in load_project_config(project)["commands"]}
    for command in commands.values():
        update_lockfile(project, command)
    assert [name for name, command in commands.items() if not check_rerun(project, command)] == ["pretrain"]
    text.write_text("生命的起源", "utf-8")
    assert check_rerun(project, commands["pretrain"])


def test_convert_accepts_single_corpus_file():
    Path("tagged.txt").write_text("".join(f"我们/r 喜欢/v {i}/m\n" for i in range(20)), "gbk")
    assert run_step("convert", "mine", "tagged.txt", "pos", "gbk") == 0
    assert list(read_corpus("corpus/mine/dev.spacy")) == [["我们", "喜欢", "18"], ["我们", "喜欢", "19"]]


def test_convert_reports_missing_corpus(capsys):
    assert run_step("convert", "pku", "assets", "auto", "utf-8") == 1
    assert "pku_training.utf8. Run `spacy project assets`" in capsys.readouterr().err


def test_verify_checks_downloaded_assets(project, tmp_path, monkeypatch, capsys):
    source = tmp_path / "source"
    for name in WORKFLOW["OFFICIAL_HASHES"]:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SAMPLE, source / name)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=source)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        project_assets(project, overrides={"vars.source": f"http://127.0.0.1:{server.server_port}"})
        server.shutdown()

    assert run_step("verify") == run_step("convert", "as", "assets", "auto", "utf-8") == 1
    assert "as_training.utf8 is not the official file. Delete it" in capsys.readouterr().err
    assert run_step("convert", "as", str(source), "auto", "utf-8") == 0
    assert "may not be comparable" in capsys.readouterr().out
    assert Path("corpus/as/test.spacy").exists()

    blob_hash = subprocess.check_output(["git", "hash-object", "--no-filters", SAMPLE], text=True).strip()
    for name in WORKFLOW["OFFICIAL_HASHES"]:
        monkeypatch.setitem(WORKFLOW["OFFICIAL_HASHES"], name, blob_hash)
    assert run_step("verify") == 0
    assert "non-commercial" in capsys.readouterr().out
