"""`nlp.tokenizer.model` is one Thinc model, whose weights apply to segmentation and serialization."""

import pickle

import numpy as np
import pytest
import spacy

import spacy_greedycws as greedycws
from spacy_greedycws import InputError

TEXT = "我们明天去北京参观博物馆"


@pytest.fixture
def nlp():
    return spacy.blank("zh", config=greedycws.config(threshold=99))


def segment_text(tokenizer):
    return [token.text for token in tokenizer(TEXT)]


def favour_single_characters(model):
    model.get_ref("score").get_param("u")[:] = 100
    model.get_ref("compose1").get_param("b")[:] = 100


def test_apply_model_changes_segmentation_until_reload(nlp):
    model, before = nlp.tokenizer.model, segment_text(nlp.tokenizer)
    saved = nlp.tokenizer.to_bytes()
    favour_single_characters(model)
    nlp.tokenizer.apply_model()
    assert segment_text(nlp.tokenizer) == list(TEXT) != before
    assert nlp.tokenizer.model is model

    nlp.tokenizer.from_bytes(saved)
    assert nlp.tokenizer.model is model
    nlp.tokenizer.apply_model()
    assert segment_text(nlp.tokenizer) == before


@pytest.mark.parametrize("method", ["disk", "bytes", "pickle"])
def test_serialization_applies_thinc_weights(nlp, tmp_path, method):
    favour_single_characters(nlp.tokenizer.model)
    if method == "disk":
        nlp.to_disk(tmp_path)
        loaded = spacy.load(tmp_path).tokenizer
    elif method == "bytes":
        loaded = spacy.blank("zh", config=greedycws.config()).tokenizer.from_bytes(nlp.tokenizer.to_bytes())
    else:
        loaded = pickle.loads(pickle.dumps(nlp.tokenizer))
    assert segment_text(loaded) == list(TEXT)


def test_from_bytes_updates_existing_thinc_model(nlp):
    other = spacy.blank("zh", config=greedycws.config()).tokenizer
    thinc_model = other.model
    favour_single_characters(nlp.tokenizer.model)
    other.from_bytes(nlp.tokenizer.to_bytes())
    assert (thinc_model.get_ref("score").get_param("u") == 100).all()


def test_apply_model_rejects_non_finite_weights(nlp):
    before = segment_text(nlp.tokenizer)
    nlp.tokenizer.model.get_ref("lstm").get_param("W")[0, 0] = np.nan
    with pytest.raises(greedycws.ModelError, match="not finite"):
        nlp.tokenizer.apply_model()
    assert segment_text(nlp.tokenizer) == before


def test_config_threshold_overrides_saved_threshold(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).tokenizer.segmenter.model.settings.threshold == 99
    loaded = spacy.load(tmp_path, config={"nlp.tokenizer.threshold": 0})
    assert loaded.tokenizer.segmenter.model.settings.threshold == 0


@pytest.mark.parametrize(
    ("segmentations", "error"), [([], InputError), ([["研究", ""]], InputError), (["研究"], TypeError)]
)
def test_paths_rejects_invalid_segmentations(nlp, segmentations, error):
    with pytest.raises(error, match="segmentation"):
        nlp.tokenizer.segmenter.model.paths(segmentations)


@pytest.mark.parametrize("method", ["disk", "bytes", "pickle"])
def test_segmenter_serialization_applies_thinc_weights(nlp, tmp_path, method):
    segmenter = nlp.tokenizer.segmenter
    favour_single_characters(nlp.tokenizer.model)
    if method == "disk":
        segmenter.save(tmp_path)
        loaded = greedycws.Segmenter.load(tmp_path)
    elif method == "bytes":
        loaded = greedycws.Segmenter.from_bytes(segmenter.to_bytes())
    else:
        loaded = pickle.loads(pickle.dumps(segmenter))
    assert loaded.cut(TEXT) == list(TEXT)
