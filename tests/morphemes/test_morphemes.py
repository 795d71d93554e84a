"""The morpheme CRF: its feature template, its decoder compared with CRFsuite, and its serialization."""

import itertools
import pickle
import random

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_greedycws import InputError, ModelError, Segmenter
from spacy_greedycws.cli import run_command
from spacy_greedycws.morphemes import crf
from spacy_greedycws.morphemes.inventory import Inventory
from spacy_greedycws.morphemes.learner import MorphemeLearner
from spacy_greedycws.morphemes.model import MorphemeModel
from spacy_greedycws.morphemes.pos import load_bundled_pos
from spacy_greedycws.training.morpheme_learner import create_learner, read_pos
from tests.util import FIXTURES

LINES = [
    "我们 喜欢 吃 葡萄 和 巧克力 。",
    "他 研究 生命 的 起源 。",
    "研究生 喜欢 葡萄酒 ， 不 喜欢 巧克力 。",
    "她 在 2024 年 买 了 iPhone 和 巧克力 。",
    "葡萄 很 安全 ， 我们 很 喜欢 。",
    "他们 不 吃 ， 我 吃 。",
]
CORPUS = [line.split() for line in LINES]
FIXTURE = FIXTURES / "v1" / "morphemes"


def train_model(sentences=CORPUS * 2, base=None, **settings):
    learner = create_learner(stacked=base is not None, **settings)
    learner.initialize(sentences, base)
    return learner.build()


@pytest.fixture(scope="module")
def model():
    return train_model()


@pytest.fixture(scope="module")
def stacked(model):
    return train_model(
        [["葡萄", "酒", "很", "香"], ["他们", "喝", "葡萄", "酒"], *CORPUS[:2]] * 2, base=model
    )


@pytest.mark.parametrize("settings", [{}, {"pos": None}, {"long_morphemes": False}])
def test_learner_reproduces_training_sentences(settings):
    segmenter = Segmenter(train_model(**settings))
    assert [segmenter.cut("".join(words)) for words in CORPUS] == CORPUS


def test_inventory_contains_only_indivisible_words():
    lexicon = {"葡萄": 5, "葡萄酒": 3, "酒": 9, "巧克力": 4, "力": 9, "克": 5, "安全": 6, "平安": 8, "全": 20}
    lexicon |= {"安全感": 3, "越来越": 9, "蝴蝶": 1, "AB": 9}
    assert list(Inventory(lexicon)) == ["巧克力", "葡萄"]


def test_decoder_treats_long_morpheme_and_latin_word_as_one_position(model):
    offsets, _, _ = model.engine.extract_features("吃巧克力iPhone葡萄酒")
    assert offsets.tolist() == [0, 1, 4, 10, 12, 13]


def test_decoder_features_match_paper_template(model):
    """Two positions share a feature if and only if the input cells of its template line are equal."""
    template = [[(-1, 0)], [(0, 0)], [(1, 0)], [(-1, 0), (0, 0)], [(0, 0), (1, 0)]]  # U00-U02, U06, U07
    template += [[(row, 1) for row, _ in line] for line in template]  # U03-U05, U08, U09
    text, pos = "我吃他买我买他吃我吃很我他", load_bundled_pos()
    table = [("", ""), *((character, pos[character]) for character in text), ("", "")]
    cells = [
        (line_index, *(table[i + 1 + row][column] for row, column in line))
        for i in range(len(text))
        for line_index, line in enumerate(template)
    ]
    keys = model.engine.extract_features(text)[2].ravel().tolist()
    assert len(set(zip(cells, keys, strict=True))) == len(set(cells)) == len(set(keys)) < len(keys)


def test_decoder_has_five_features_per_column(stacked):
    assert train_model(pos=None).engine.extract_features("我")[2].shape == (1, 5)
    assert stacked.engine.extract_features("我")[2].shape == (1, 15)


@pytest.mark.parametrize("is_stacked", [False, True])
def test_decoder_matches_crfsuite(model, is_stacked, tmp_path):
    untrained = MorphemeLearner(stacked=is_stacked).build_untrained_model(
        CORPUS * 2, model if is_stacked else None
    )
    tagger = crf.fit_crf(crf.iter_tagged_sequences(untrained.engine, CORPUS * 2), str(tmp_path), 0.1, 50)
    segmenter = Segmenter(
        MorphemeModel(untrained.arrays | crf.export_weights(tagger), untrained.pos_names, untrained.base)
    )
    morphemes = [*"我们喜欢吃和他研究生命的起源酒不很安全龘", "葡萄", "巧克力"]
    generator = random.Random(0)
    for _ in range(200):
        text = "".join(generator.choices(morphemes, k=generator.randint(1, 7)))
        [(features, predicted_tags)] = crf.iter_tagged_sequences(untrained.engine, [segmenter.cut(text)])
        tagger.set(features)
        # CRFsuite can return invalid sequences such as B B, so compare with its best valid sequence.
        joins = ((0, *inner, 0) for inner in itertools.product((0, 1), repeat=len(predicted_tags) - 1))
        paths = [["OBEI"[2 * a + b] for a, b in itertools.pairwise(path)] for path in joins]
        assert tagger.probability(predicted_tags) == pytest.approx(
            max(map(tagger.probability, paths)), rel=1e-4
        )


@given(st.lists(st.text("葡萄巧克力我们研究生A1.，👍\u200d\ud800", max_size=12), max_size=4))
def test_cut_is_lossless_and_independent_per_line(stacked, lines):
    segmenter = Segmenter(stacked)
    words = segmenter.cut("\n".join(lines))
    assert "".join(words) == "\n".join(lines)
    assert [word for word in words if word.strip()] == [w for line in lines for w in segmenter.cut(line)]


@pytest.mark.parametrize("name", ["model", "stacked"])
def test_user_words_override_model_inside_morpheme(name, request):
    segmenter = Segmenter(request.getfixturevalue(name))
    segmenter.add_words(["吃巧", "的起源"], "always")
    assert segmenter.cut("吃巧克力")[0] == "吃巧"
    assert segmenter.cut("他研究生命的起源") == ["他", "研究", "生命", "的起源"]


@pytest.mark.parametrize("name", ["model", "stacked"])
def test_hint_changes_low_confidence_decision(name, request):
    segmenter = Segmenter(request.getfixturevalue(name))
    assert "乙丙" not in segmenter.cut("我吃甲乙丙丁。")
    segmenter.add_words(["乙丙"], strength="hint")
    assert "乙丙" in segmenter.cut("我吃甲乙丙丁。")


def test_stacked_model_corrects_base_and_pickles(model, stacked):
    assert Segmenter(model).cut("喜欢葡萄酒") == ["喜欢", "葡萄酒"]
    copy = pickle.loads(pickle.dumps(Segmenter(stacked)))
    assert copy.cut("喜欢葡萄酒") == ["喜欢", "葡萄", "酒"]
    assert copy.cut("她很安全") == ["她", "很", "安全"]  # only the base has seen these words
    assert (
        copy.model.contains_word("香")
        and copy.model.contains_word("安全")
        and not copy.model.contains_word("香水")
    )
    assert copy.to_bytes() == Segmenter(stacked).to_bytes()


def test_train_command_stacks_on_bundled_model_by_default(tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("\n".join(LINES * 10), encoding="utf-8")
    assert run_command(["train", str(corpus), "--config", "morphemes", "-o", str(tmp_path / "out")]) == 0
    nlp = spacy.load(tmp_path / "out" / "model-best")
    assert [token.text for token in nlp("".join(CORPUS[2]))] == CORPUS[2]
    assert [token.text for token in nlp("政府發展經濟")] == [
        "政府",
        "發展",
        "經濟",
    ]  # only in the base's lexicon


def test_lexicon_is_normalized_and_omits_latin_words_and_numbers():
    model = train_model([["她", "买", "了", "2024", "个", "iPhone", "！"]] * 3)
    assert model.contains_word("！") and model.contains_word("!")
    assert not model.contains_word("iPhone") and not model.contains_word("2024")


def test_decoder_never_predicts_tag_missing_from_corpus():
    segmenter = Segmenter(train_model([list("我吃他喝")] * 3))
    assert segmenter.cut("他吃龘我") == list("他吃龘我")


def test_load_supports_format_1():
    segmenter = Segmenter.load(FIXTURE)
    assert (
        " ".join(segmenter.cut("研究生喜欢葡萄酒，不吃巧克力。")) == "研究生 喜欢 葡萄 酒 ， 不 吃 巧克力 。"
    )


@pytest.mark.parametrize(
    ("name", "corrupt"),
    [
        ("pos", lambda array: array[:-1]),
        ("pos", lambda array: array + 1000),
        ("weights", lambda array: array[:-1]),
        ("weights", lambda array: array * np.nan),
        ("features", lambda array: array.astype(np.int32)),
        ("transitions", lambda array: array[:3]),
        ("inventory", lambda array: array[:-1]),
        ("inventory", lambda array: array + 50_000),
        ("characters", lambda array: np.append(array, array[:1])),
        ("characters", lambda array: array + 0x110000),
        ("counts", lambda array: -array),
        ("words", lambda array: array[:-1]),
        ("base/weights", lambda array: array[:-1]),
    ],
)
def test_from_data_rejects_corrupt_arrays(stacked, name, corrupt):
    header, arrays = (stacked if "/" in name else stacked.base).to_data()
    with pytest.raises(ModelError):
        MorphemeModel.from_data(header, arrays | {name: corrupt(arrays[name])})


def test_read_pos_accepts_tagged_corpus_and_list(tmp_path):
    (corpus := tmp_path / "tagged.txt").write_text("我/r 研究/v 葡萄/n\n研究/n 研究/v\n", encoding="utf-8")
    (list_path := tmp_path / "list.txt").write_bytes(
        "\ufeff我\tr\r\n\r\n研究 1 n\n研究 2 v\n葡萄 n\n".encode()
    )
    expected = {"我": "r", "研究": "v", "葡萄": "n", "研": "v", "究": "v", "葡": "n", "萄": "n"}
    assert read_pos(corpus) == read_pos(list_path, "list") == expected
    assert (
        expected.items()
        >= train_model(pos=str(corpus)).get_pos_table().items()
        >= {("葡萄", "n"), ("研", "v")}
    )


def test_bundled_pos_table_tags_common_morphemes():
    assert {"吃": "v", "我": "r", "不": "d", "葡萄": "n"}.items() <= load_bundled_pos().items()


@pytest.mark.parametrize(
    ("content", "message"), [("我 r\n你\n", "line 2"), ("我 3\n", "line 1"), ("\n", "empty")]
)
def test_learner_rejects_malformed_pos_list(tmp_path, content, message):
    (list_path := tmp_path / "list.txt").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        train_model(pos=str(list_path), pos_format="list")


def test_learner_rejects_invalid_arguments(model):
    with pytest.raises(InputError, match="empty"):
        train_model([[" "]])
    with pytest.raises(InputError, match="stacked"):
        MorphemeLearner(stacked=False).initialize(CORPUS, model)
    with pytest.raises(InputError, match="l2"):
        MorphemeLearner(l2=-1)
