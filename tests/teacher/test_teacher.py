"""The teacher, through a tiny stand-in. Skipped without the `teacher` extra."""

import pytest

pytest.importorskip("peft")

import safetensors.torch

from spacy_greedycws import ModelError
from spacy_greedycws.teacher import Teacher, trainer
from spacy_greedycws.teacher.examples import FINE_HEAD, create_example
from spacy_greedycws.teacher.labelling import label_sequences, predict_with_cache
from spacy_greedycws.teacher.model import BUNDLED_TEACHER_DIRECTORY
from spacy_greedycws.teacher.network import WEIGHTS_FILE, GapNetwork
from spacy_greedycws.teacher.preprocessing import MAX_SEQUENCE_LENGTH, split_sequences
from spacy_greedycws.teacher.tags import TAGS
from tests.teacher.stand_in_teacher import SENTENCES, make_base, make_teacher

WORDS = [sentence.split() for sentence in SENTENCES]
TEXTS = ["".join(words) for words in WORDS]


@pytest.fixture(scope="module")
def teacher_directory(tmp_path_factory):
    return make_teacher(tmp_path_factory.mktemp("teacher"))


@pytest.fixture(scope="module")
def teacher(teacher_directory):
    return Teacher(directory=teacher_directory)


def test_cut_reproduces_training_sentences(teacher):
    assert teacher.cut(TEXTS) == WORDS
    assert teacher.cut([TEXTS[0] + TEXTS[1]]) == [WORDS[0] + WORDS[1]]


def test_predict_sequences_tags_each_character(teacher):
    (prediction,) = teacher.predict_sequences(["我们明天去 北京。"])
    assert [TAGS[tag_id] for tag_id in prediction.tag_ids] == [*["NN"] * 5, "NR-LOC", "NR-LOC", "PU"]


def test_cut_segments_traditional_text_like_simplified(teacher):
    assert teacher.cut(["我們明天去北京。"]) == [["我們", "明天", "去", "北京", "。"]]


@pytest.mark.parametrize(
    "text", ["", " ", " 我们 \u3000明天\n", "İ𠮷👩🏾‍🍳a\ud800", "我们" * 400, "去，" * 200]
)
def test_cut_preserves_text(teacher, text):
    (words,) = teacher.cut([text])
    assert "".join(words) == text
    assert all(word.isspace() or word.split() == [word] for word in words)
    assert all(0 < len(sequence) <= MAX_SEQUENCE_LENGTH for sequence in split_sequences(text))


def test_teacher_without_tag_head_still_segments(teacher_directory, tmp_path):
    teacher_directory.copy(tmp_path / "teacher")
    weights = safetensors.torch.load_file(teacher_directory / WEIGHTS_FILE)
    del weights["tag_head.weight"], weights["tag_head.bias"]
    safetensors.torch.save_file(weights, tmp_path / "teacher" / WEIGHTS_FILE)
    teacher = Teacher(directory=tmp_path / "teacher")
    assert teacher.cut(TEXTS) == WORDS
    assert not teacher.network.has_tags


def test_bundled_adapters_match_network_parameters(tmp_path):
    network = GapNetwork(make_base(tmp_path, TEXTS[0], layer_count=8), layers=8, rank=24)
    saved = safetensors.torch.load_file(BUNDLED_TEACHER_DIRECTORY / WEIGHTS_FILE)
    assert saved.keys() <= network.get_trainable_parameters().keys()
    assert all(weight.isfinite().all() and weight.any() for weight in saved.values())


def test_label_sequences_resumes_from_truncated_cache(teacher, tmp_path, monkeypatch):
    cache_path = tmp_path / "cache"
    assert label_sequences(teacher, TEXTS[:3], cache_path) == WORDS[:3]
    cache_path.write_bytes(cache_path.read_bytes()[:-9])
    assert list(predict_with_cache(teacher, TEXTS, cache_path, timeout=0)) == TEXTS[:2]
    predicted, predict = [], teacher.predict_sequences
    monkeypatch.setattr(teacher, "predict_sequences", lambda texts: predicted.extend(texts) or predict(texts))
    for _ in range(2):
        assert label_sequences(teacher, TEXTS, cache_path) == WORDS
    assert predicted == TEXTS[2:]


def test_predict_with_cache_ignores_cache_of_another_teacher(teacher, tmp_path, monkeypatch):
    label_sequences(teacher, TEXTS, tmp_path / "cache")
    monkeypatch.setattr(teacher, "fingerprint", "another")
    assert predict_with_cache(teacher, TEXTS, tmp_path / "cache", timeout=0) == {}


def test_train_network_resumes_from_checkpoint(tmp_path, monkeypatch):
    network = GapNetwork(make_base(tmp_path / "base", TEXTS[0]), layers=1, rank=2)
    examples = [create_example(WORDS[0], [FINE_HEAD])] * 60
    trainer.train_network(network, examples, tmp_path / "checkpoint", rate=0.01, batch_tokens=1)
    steps, compute_loss = [], trainer._compute_loss
    monkeypatch.setattr(trainer, "_compute_loss", lambda *args: steps.append(1) or compute_loss(*args))
    trainer.train_network(network, examples, tmp_path / "checkpoint", rate=0.01, batch_tokens=1)
    assert len(steps) == 10


def test_teacher_rejects_directory_without_settings(tmp_path):
    with pytest.raises(ModelError, match=r"teacher\.json"):
        Teacher(directory=tmp_path)
