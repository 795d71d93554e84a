"""The bundled model's licence and attribution are saved wherever its weights are."""

import io
import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import spacy

import spacy_greedycws as greedycws
from spacy_greedycws import ModelError, Segmenter, cli
from spacy_greedycws.morphemes.learner import MorphemeLearner
from spacy_greedycws.serialization import archive
from spacy_greedycws.serialization.attribution import (
    NOTICE_FILE,
    Attribution,
    add_attributions_to_meta,
    attributions_from_data,
)
from tests.util import ROOT

WORKFLOW = runpy.run_path(str(ROOT / "scripts" / "workflow.py"))
CARD = Path(archive.DEFAULT_MODEL_DIRECTORY, "README.md")
FIXTURE = ROOT / "tests" / "fixtures" / "v1" / "cascade"
LICENCE = "CC-BY-SA-4.0"


def assert_has_attribution(directory):
    notice = (directory / NOTICE_FILE).read_text("utf-8")
    assert "creativecommons.org/licenses/by-sa/4.0" in notice and "CC-CEDICT" in notice
    assert set(Segmenter.load().model.attributions) <= set(Segmenter.load(directory).model.attributions)


def read_licence(pipeline):
    return json.loads((pipeline / "meta.json").read_bytes())["license"]


def test_bundled_model_attributes_every_source_on_its_card():
    [attribution] = Segmenter.load().model.attributions
    assert attribution.licence == LICENCE
    on_card = WORKFLOW["read_card_attribution"](CARD).notice
    assert on_card[on_card.index("## Sources") :] in attribution.notice


def test_bundle_adds_attribution_from_card(tmp_path):
    shutil.copy(CARD, tmp_path)
    assert (
        cli.run_command(["bundle", str(FIXTURE), "--package-directory", str(tmp_path)], WORKFLOW["app"]) == 0
    )
    assert Segmenter.load(tmp_path).model.attributions == (WORKFLOW["read_card_attribution"](CARD),)


def test_save_writes_or_removes_notice_file(tmp_path):
    model = Segmenter.from_bytes(Segmenter.load().to_bytes()).model
    Segmenter(model.with_settings(threshold=0)).save(tmp_path)
    assert_has_attribution(tmp_path)
    Segmenter.load(FIXTURE).save(tmp_path)
    assert not (tmp_path / NOTICE_FILE).exists()


def test_stacked_model_inherits_base_attributions():
    learner = MorphemeLearner(iterations=1)
    learner.initialize([["我们", "研究"]], None)
    *inherited, own = Segmenter.from_bytes(Segmenter(learner.build()).to_bytes()).model.attributions
    assert tuple(inherited) == Segmenter.load().model.attributions
    assert "Sun Junyi" in own.notice


def test_fine_tuned_pipeline_has_attribution(tmp_path):
    sample = ROOT / "assets" / "training" / "sample_training.utf8"
    options = ["--base", "default", "--no-refit", "--training.max_epochs=1"]
    assert cli.run_command(["train", str(sample), "--output", str(tmp_path), *options]) == 0
    for pipeline in tmp_path, tmp_path / "model-best":
        assert_has_attribution(pipeline / "tokenizer")
        assert read_licence(pipeline) == LICENCE


@pytest.mark.parametrize("method", ["config", "attach", "component"])
def test_saved_pipeline_declares_model_licence(tmp_path, method):
    nlp = spacy.blank("zh", config=greedycws.config() if method == "config" else {}, meta={"license": "MIT"})
    if method == "attach":
        greedycws.attach(nlp)
    elif method == "component":
        nlp.add_pipe("greedycws")
    nlp.to_disk(tmp_path / "first")
    spacy.load(tmp_path / "first").to_disk(tmp_path / "again")
    for pipeline in tmp_path / "first", tmp_path / "again":
        assert_has_attribution(pipeline / ("greedycws" if method == "component" else "tokenizer"))
        assert read_licence(pipeline) == f"MIT AND {LICENCE}"


def test_custom_model_preserves_pipeline_licence(tmp_path):
    spacy.blank("zh", config=greedycws.config(FIXTURE), meta={"license": "MIT"}).to_disk(tmp_path)
    assert read_licence(tmp_path) == "MIT"


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("", LICENCE),
        (None, LICENCE),
        ("CC BY-SA 4.0", "CC BY-SA 4.0"),
        ("MIT OR Apache-2.0", f"(MIT OR Apache-2.0) AND {LICENCE}"),
        (f"MIT OR {LICENCE}", f"(MIT OR {LICENCE}) AND {LICENCE}"),
    ],
)
def test_add_attributions_to_meta_is_idempotent(declared, expected):
    meta = {"license": declared}
    for _ in range(2):
        add_attributions_to_meta(
            meta, (Attribution("A model", "By someone.", LICENCE), Attribution("A list", "By another."))
        )
    sources = [{"name": "A model", "license": LICENCE}, {"name": "A list"}]
    assert meta == {"license": expected, "sources": sources}


def test_format_1_attribution_is_inferred_from_alphabet():
    first_characters = np.load(FIXTURE.parent.parent / "bundled_0.1.0_characters.npy")
    [attribution] = attributions_from_data({}, np.append(first_characters, np.uint32(ord("𠮷"))))
    assert attribution.licence == LICENCE and "CC-CEDICT" in attribution.notice
    assert attributions_from_data({}, first_characters[::-1]) == ()


@pytest.mark.parametrize("attributions", [None, "MIT", [{"name": "A"}], [{"name": "A", "notice": 1}]])
def test_load_rejects_invalid_attributions(attributions):
    header, arrays = archive.read_archive(io.BytesIO(Segmenter.load(FIXTURE).to_bytes()))
    header["model"]["credits"] = attributions
    archive.write_archive(file := io.BytesIO(), header, arrays)
    with pytest.raises(ModelError):
        Segmenter.from_bytes(file.getvalue())
