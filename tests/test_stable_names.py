"""Names and values that saved models, configs, pickles and JSON output contain. They must not change."""

import io
import json
import pickle
from importlib.metadata import distribution

import pytest
import spacy
from thinc.api import Config

import spacy_greedycws
from spacy_greedycws import Segmenter, cli, jieba
from spacy_greedycws.core.model import UntrainedModel
from spacy_greedycws.serialization import archive
from spacy_greedycws.text.alphabet import Shape
from spacy_greedycws.text.character_types import CharacterType
from tests.util import FIXTURES, ROOT

RULE_KEYS = "rules.version rules.mixed_words"
CASCADE_HEADER_KEYS = f"""
    engine boundary credits.name credits.notice credits.licence {RULE_KEYS}
    settings.threshold settings.logit_weight settings.beam settings.history settings.long_words
    settings.lookahead settings.neighbour_factor settings.crossing_cost
""".split()
CASCADE_ARRAYS = (
    """
    characters variants contexts
    lexicon/counts lexicon/listed lexicon/heads lexicon/bases lexicon/weights
    lexicon/branch_bits lexicon/branch_bases lexicon/ranked_slots
    scorer/characters.E scorer/words.E scorer/signatures.E scorer/score.u
    scorer/lstm.W scorer/lstm.b scorer/predict.W scorer/predict.b
""".split()
    + [
        f"scorer/{layer}{length}.{parameter}"
        for layer in ("gate", "compose")
        for length in range(1, 5)
        for parameter in "Wb"
    ]
)
MORPHEME_HEADER_KEYS = f"engine pos_names credits {RULE_KEYS}".split()
MORPHEME_ARRAYS = "characters variants inventory pos features weights transitions words counts".split()
LEARNER_CONFIG_KEYS = {
    "cascade": """
        @misc word_lists variants mixed_words min_counts.as_word min_counts.ngrams
        boundary.epochs boundary.rate boundary.damping boundary.folds boundary.cut_bias boundary.base_weight
        scorer.@architectures scorer.width scorer.max_word_length scorer.signatures
        scorer_training.loss scorer_training.update scorer_training.margin scorer_training.word_table_share
        scorer_training.word_dropout scorer_training.threshold scorer_training.logit_weight
        scorer_training.beam scorer_training.character_vectors scorer_training.corpus_vectors
        cutting.threshold cutting.neighbour_factor cutting.logit_weight cutting.beam cutting.crossing_cost
        cutting.lookahead cutting.history cutting.long_words
    """,
    "distil": "boundary.list_bonuses boundary.unigram_margin",
    "morphemes": "@misc stacked long_morphemes pos pos_format l2 iterations",
}
REGISTERED_NAMES = {
    "console_scripts": "greedycws",
    "spacy_tokenizers": "greedycws.Tokenizer.v1",
    "spacy_factories": "greedycws greedycws_trainer greedycws_sentencizer greedycws_morphemes",
    "spacy_callbacks": "greedycws.strip_trainer.v1",
    "spacy_architectures": "greedycws.Scorer.v1",
    "spacy_readers": "greedycws.Corpus.v1",
    "spacy_misc": "greedycws.CascadeLearner.v1 greedycws.MorphemeLearner.v1",
}


def flatten_keys(data, prefix=""):
    """Return the dotted path of each leaf. A list of dicts counts as its first item."""
    if isinstance(data, list) and data and isinstance(data[0], dict):
        data = data[0]
    if not isinstance(data, dict):
        return {prefix.removesuffix(".")}
    return set().union(*(flatten_keys(value, f"{prefix}{key}.") for key, value in data.items()))


def save_and_read(segmenter):
    return archive.read_archive(io.BytesIO(segmenter.to_bytes()))


def list_pickled_globals(instance):
    """Return the qualified name of each class and function of this package that the pickle refers to."""
    names = set()

    class RecordingUnpickler(pickle.Unpickler):
        def find_class(self, module, name):
            if module.startswith("spacy_greedycws"):
                names.add(f"{module.removeprefix('spacy_greedycws.')}.{name}")
            return super().find_class(module, name)

    RecordingUnpickler(io.BytesIO(pickle.dumps(instance))).load()
    return names


def test_cascade_header_keys_and_array_names_are_stable():
    header, arrays = save_and_read(Segmenter.load())
    assert header["model"]["engine"] == "cascade"
    assert flatten_keys(header) >= {f"model.{key}" for key in CASCADE_HEADER_KEYS}
    assert set(arrays) >= {f"model/{name}" for name in CASCADE_ARRAYS}


def test_morpheme_header_keys_and_array_names_are_stable():
    header, arrays = save_and_read(Segmenter.load(FIXTURES / "v2" / "morphemes"))
    assert header["model"]["engine"] == "morphemes"
    for path in ["model"], ["model", "base"]:
        assert flatten_keys(header) >= {".".join([*path, key]) for key in MORPHEME_HEADER_KEYS}
        assert set(arrays) >= {"/".join([*path, name]) for name in MORPHEME_ARRAYS}


def test_user_dictionary_header_keys_and_array_names_are_stable():
    segmenter = Segmenter(UntrainedModel())
    segmenter.add_words(["研究"])
    header, arrays = save_and_read(segmenter)
    assert header["model"]["engine"] == "untrained"
    assert "patterns" in header["user"]
    word_sets = "preferred", "words", "hints", "never"
    assert set(arrays) >= {f"user/{name}.{array}" for name in word_sets for array in ("chars", "lengths")}


def test_enum_values_that_index_saved_embeddings_are_stable():
    character_types = """
        SPACE BREAK HAN NUMERAL DIGIT UPPER LOWER KANA HANGUL SEPARATOR LINK CONNECTOR EMOJI FLAG CONTROL
        MARK JOINER PREPEND
    """.split()
    shapes = """
        ONE_DIGIT TWO_DIGITS THREE_DIGITS FOUR_DIGITS MANY_DIGITS DECIMAL ONE_LETTER CAPITALS LETTERS MIXED
    """.split()
    assert [CharacterType[name] for name in character_types] == list(range(18))
    assert [Shape[name] for name in shapes] == list(range(20, 30))
    assert Shape.N_RESERVED == 32


@pytest.mark.parametrize("name", LEARNER_CONFIG_KEYS)
def test_learner_config_keys_are_stable(name):
    config = Config().from_disk(ROOT / "configs" / f"{name}.cfg")
    learner = config["components"]["greedycws_trainer"]["learner"]
    assert flatten_keys(learner) >= set(LEARNER_CONFIG_KEYS[name].split())


def test_tokenizer_config_keys_are_stable():
    tokenizer = spacy_greedycws.config(threshold=1)["nlp"]["tokenizer"]
    assert tokenizer == {"@tokenizers": "greedycws.Tokenizer.v1", "source": "default", "threshold": 1}


@pytest.mark.parametrize("group", REGISTERED_NAMES)
def test_registered_names_are_stable(group):
    entry_points = distribution("spacy_greedycws").entry_points.select(group=group)
    assert entry_points.names >= set(REGISTERED_NAMES[group].split())
    assert all(callable(entry_point.load()) for entry_point in entry_points)


@pytest.mark.parametrize(
    ("command", "expected_keys"),
    [
        ("cut gold.txt --jsonl", "text words offsets"),
        ("explain 研究 --json", "offset cut reason"),
        (
            "evaluate gold.txt --json",
            "precision recall f1 oov_rate oov_recall iv_recall sentence_accuracy sentences gold_words "
            "predicted_words crossings base_oov_rate base_oov_recall",
        ),
    ],
)
def test_json_output_keys_are_stable(command, expected_keys, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.txt").write_text("研究 生命 的 起源\n", "utf-8")
    assert cli.run_command(command.split()) == 0
    assert flatten_keys(json.loads(capfd.readouterr().out)) >= set(expected_keys.split())


def test_pickled_class_paths_are_stable():
    nlp = spacy.blank("zh", config=spacy_greedycws.config(None))
    for factory in "greedycws_sentencizer", "greedycws_morphemes":
        nlp.add_pipe(factory)
    nlp.add_pipe("greedycws", config={"source": None})
    assert list_pickled_globals([nlp, jieba.Tokenizer()]) == {
        "segmenter.Segmenter",
        "integration.tokenizer.Tokenizer",
        "integration.component.Resegmenter",
        "integration.morphemes.MorphemeAnnotator",
        "integration.sentencizer.ChineseSentencizer",
        "jieba.tokenizer.Tokenizer",
    }
