"""`spacy train` on each config, and each setting of the learner, on corpora small enough to overfit."""

import numpy as np
import pytest
import spacy
from spacy.cli.train import train
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.util import load_config

from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.cascade.training.character_vectors import compute_ppmi_vectors
from tests.util import ROOT

CONFIGS = ROOT / "configs"
LEARNER = "components.greedycws_trainer.learner"
SENTENCES = [
    "研究 生命 的 起源",
    "他 是 一 名 研究生 ， 住 在 中华人民共和国",
    "结婚 的 和 尚未 结婚 的 都 来 了",
    "和尚 在 2024年 研究 生物",
]
GOLD = [sentence.split() for sentence in SENTENCES]


@pytest.fixture
def corpus(tmp_path):
    (path := tmp_path / "corpus.txt").write_text("\n".join(SENTENCES * 5), encoding="utf-8")
    return {"paths.train": str(path), "paths.dev": str(path)}


def initialize_pipeline(config, overrides):
    return init_nlp(load_config(CONFIGS / f"{config}.cfg", overrides))


def segment_gold_texts(segmenter):
    return [segmenter.cut("".join(words)) for words in GOLD]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"scorer_training.update": "standard"},
        {"scorer_training.update": "laso"},
        {"cutting.beam": 3, "cutting.history": 2},
        {"scorer_training.loss": "softmax", "cutting.beam": 3, "cutting.lookahead": True},
        {"scorer_training.word_table_share": 0.0},
    ],
    ids=str,
)
def test_scorer_alone_overfits_corpus(corpus, tmp_path, settings):
    overrides = {f"{LEARNER}.{key}": value for key, value in {"scorer.width": 12, **settings}.items()}
    schedule = {"training.max_epochs": 150, "training.eval_frequency": 149, "training.dropout": 0.05}
    train(CONFIGS / "paper.cfg", tmp_path / "out", overrides=corpus | overrides | schedule)
    nlp = spacy.load(tmp_path / "out" / "model-best")
    assert nlp.pipe_names == [] and nlp.meta["performance"]["token_f"] == 1
    assert [[token.text for token in nlp("".join(words))] for words in GOLD] == GOLD


def test_cascade_trains_both_models_from_scratch(corpus):
    nlp = initialize_pipeline(
        "cascade",
        corpus
        | {
            f"{LEARNER}.boundary.epochs": 10,
            f"{LEARNER}.scorer_training.logit_weight": 0,
            f"{LEARNER}.scorer_training.threshold": 99,
        },
    )
    first = nlp.tokenizer.segmenter.model
    assert set(first.get_word_counts()) == {word for words in GOLD for word in words} ^ {"2024年", "，", ","}
    assert segment_gold_texts(Segmenter(first.with_settings(threshold=0))) == GOLD

    reader = spacy.registry.readers.get("greedycws.Corpus.v1")(corpus["paths.train"])
    losses = nlp.update(list(reader(nlp)), sgd=nlp.create_optimizer())
    assert losses["greedycws_trainer"] > 0
    assert nlp.tokenizer.segmenter.model.scorer["score.u"].any() and not first.scorer["score.u"].any()
    with pytest.raises(InputError, match="whole corpus"):
        nlp.update([Example(nlp("别的"), nlp("别的"))])


@pytest.mark.parametrize(("share", "size"), [(0, 0), (0.5, 11), (1, 22)])
def test_word_table_holds_most_common_words(corpus, share, size):
    model = initialize_pipeline(
        "paper", corpus | {f"{LEARNER}.scorer_training.word_table_share": share}
    ).tokenizer.segmenter.model
    assert (len(model.lexicon.counts), len(model.scorer["words.E"])) == (22, size)
    assert next(iter(model.get_word_counts())) == "的" and np.all(
        np.diff(model.lexicon.counts.astype(int)) <= 0
    )


def test_character_embeddings_start_from_word2vec(corpus, tmp_path):
    from experiments.character_vectors import main as pretrain

    vectors = tmp_path / "vectors" / "characters.vec"
    pretrain(tmp_path, vectors, width=50)
    given = {
        line[0]: np.array(line.split()[1:], float) for line in vectors.read_text("utf-8").splitlines()[1:]
    }
    model = initialize_pipeline(
        "paper", corpus | {"paths.character_vectors": str(vectors)}
    ).tokenizer.segmenter.model
    first, second = model.scorer["characters.E"][model.alphabet.table[[ord("研"), ord("的")]]]
    assert np.corrcoef(first - second, given["研"] - given["的"])[0, 1] > 0.999
    vectors.write_text("研 1 2 3\n究 1 2\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"characters\.vec, line 2: expected a character and 3 numbers"):
        initialize_pipeline("cascade", corpus | {"paths.character_vectors": str(vectors)})


def test_corpus_vectors_match_for_equal_contexts():
    ids = np.array([[9, 20, 10], [9, 21, 10], [11, 22, 12]] * 5, np.uint16)
    rows, vectors = compute_ppmi_vectors(np.pad(ids, ((0, 0), (3, 3))).ravel(), width=8)
    first, alike, unlike = vectors[np.searchsorted(rows, [20, 21, 22])]
    assert first @ alike > 0.99 and first @ unlike < 0.5


def test_projection_updates_unseen_character_with_vector(corpus, tmp_path):
    """嵐 is in no sentence, so only the projection can update it. Keys with spaces are skipped."""
    (tmp_path / "list.txt").write_text("嵐山\n", encoding="utf-8")
    keys = ["\u3000", "研\u3000究", " ", *"研究生命的嵐"]
    rows = np.random.default_rng(0).normal(size=(len(keys), 60)).round(3).astype(str)
    lines = [f"{len(keys)} 60", *(" ".join([key, *row]) for key, row in zip(keys, rows, strict=True))]
    (tmp_path / "wide.vec").write_text("\r\n".join(lines), encoding="utf-8-sig")
    paths = {"word_lists": [str(tmp_path / "list.txt")], "character_vectors": str(tmp_path / "wide.vec")}
    settings = {f"{LEARNER}.scorer_training.threshold": 99, "training.optimizer.use_averages": False}
    nlp = initialize_pipeline(
        "cascade", corpus | settings | {f"paths.{key}": value for key, value in paths.items()}
    )
    first = nlp.tokenizer.segmenter.model
    reader = spacy.registry.readers.get("greedycws.Corpus.v1")(corpus["paths.train"])
    nlp.update(list(reader(nlp)), sgd=nlp.create_optimizer())
    change = nlp.tokenizer.segmenter.model.scorer["characters.E"] - first.scorer["characters.E"]
    with_vector, without = change[first.alphabet.table[[ord("嵐"), ord("山")]]]
    assert with_vector.any() and not without.any()


def test_model_includes_word_lists_and_variants(corpus, tmp_path):
    (tmp_path / "list.txt").write_text("\ufeff青岚 9\r\n\r\n鹿鸣厅\r\n", encoding="utf-8")
    (tmp_path / "variants.txt").write_text("結 结\n來\t来\n", encoding="utf-8")
    paths = {
        "paths.word_lists": [str(tmp_path / "list.txt")],
        "paths.variants": str(tmp_path / "variants.txt"),
    }
    model = initialize_pipeline("cascade", corpus | paths).tokenizer.segmenter.model
    assert model.get_word_counts()["青岚"] == model.get_word_counts()["鹿鸣厅"] == 0
    assert model.contains_word("結婚") and not model.contains_word("婚結")


def test_fine_tuning_learns_new_words_and_keeps_old_ones(tmp_path):
    lines = [f"{who} 把 岚肽液 {verb} 了" for who in "我你他她" for verb in "喝买卖倒忘"]
    (path := tmp_path / "corpus.txt").write_text("\n".join(lines * 2), encoding="utf-8")
    tuned = initialize_pipeline(
        "finetune", {"paths.train": str(path), "paths.dev": str(path)}
    ).tokenizer.segmenter
    base = Segmenter.load()
    assert "岚肽液" in tuned.cut("医生说岚肽液有效") and not base.model.contains_word("岚肽液")
    assert tuned.cut("經濟學家研究氣候變化") == base.cut("經濟學家研究氣候變化")
    table = base.model.scorer["words.E"]
    np.testing.assert_array_equal(tuned.model.scorer["words.E"][: len(table)], table)
    assert list(tuned.model.get_word_counts())[:1000] == list(base.model.get_word_counts())[:1000]


@pytest.mark.parametrize(
    ("setting", "message"), [("scorer_training.update", "standard, early or laso"), ("cutting.bean", "bean")]
)
def test_invalid_setting_is_named_in_error(corpus, setting, message):
    with pytest.raises(InputError, match=message):
        initialize_pipeline("cascade", corpus | {f"{LEARNER}.{setting}": "late"})
