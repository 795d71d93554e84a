import pytest

from spacy_greedycws import InputError
from spacy_greedycws.corpus import Sentence
from spacy_greedycws.corpus.validation import filter_unseen_sentences, split_train_dev, validate_segmented
from spacy_greedycws.training.regression_check import REGRESSION_SENTENCES


def create_sentences(lines):
    return [Sentence(line_number, list(words)) for line_number, words in enumerate(lines, 1)]


def join_words(words):
    return ["".join(words)]


def join_clauses(words):
    return "".join(words).replace("，", " ， ").replace("。", " 。").split()


def join_without_punctuation(words):
    return ["".join(filter(str.isalpha, words))]


def split_characters(words):
    return list("".join(words))


@pytest.mark.parametrize(
    "corrupt_words", [join_words, join_clauses, join_without_punctuation, split_characters]
)
def test_validate_segmented_reports_first_unsegmented_line(corrupt_words):
    lines = REGRESSION_SENTENCES + [corrupt_words(words) for words in REGRESSION_SENTENCES[:8]]
    with pytest.raises(InputError, match=rf"a\.txt is .* in line {len(REGRESSION_SENTENCES) + 1}\b"):
        validate_segmented(create_sentences(lines), "a.txt")


def test_validate_segmented_rejects_character_level_corpus():
    with pytest.raises(InputError, match="single characters in line 1,"):
        validate_segmented(create_sentences(map(split_characters, REGRESSION_SENTENCES)), "a.spacy")


@pytest.mark.parametrize(
    "lines",
    [
        [*REGRESSION_SENTENCES * 10, join_words(REGRESSION_SENTENCES[0])],
        [*REGRESSION_SENTENCES, *[["中华人民共和国外交部", "发言人", "说", "。"]] * 9],
        [list("学而时习之，不亦说乎")] * 30 + [["君子", "不", "器"]],
    ],
    ids=["one raw line", "long names", "classical"],
)
def test_validate_segmented_accepts_valid_corpora(lines):
    assert validate_segmented(create_sentences(lines), "a.txt") == create_sentences(lines)


def test_split_train_dev_excludes_dev_duplicates_from_training():
    resegmented = [split_characters(words) for words in REGRESSION_SENTENCES]
    training, dev_sentences = split_train_dev(create_sentences(resegmented + REGRESSION_SENTENCES), "a.txt")
    assert [sentence.words for sentence in dev_sentences] == REGRESSION_SENTENCES[-3:]
    assert [sentence.words for sentence in training] == resegmented[:-3] + REGRESSION_SENTENCES[:-3]


def test_filter_unseen_sentences_removes_training_sentences():
    sentences = create_sentences(REGRESSION_SENTENCES)
    assert filter_unseen_sentences(sentences[:5], sentences[2:], "dev.txt") == sentences[:2]
