"""Error messages for the unsupported parts of jieba's API. Each names an alternative."""

from ..errors import GreedyCWSError

NO_TAGS_MESSAGE = (
    "spacy_greedycws has no parts of speech, which jieba's posseg, allowPOS and withFlag need. "
    'Use spaCy\'s tagger: nlp = spacy_greedycws.attach(spacy.load("zh_core_web_sm")), '
    "and then read token.text and token.pos_ for each token in nlp(text)."
)
NO_FREQUENCIES_MESSAGE = (
    "spacy_greedycws uses a trained model, so it has no dictionary file or table of frequencies. "
    "jieba.dt.segmenter.model.contains_word(word) tells whether the model knows a word, and "
    "jieba.dt.segmenter.model.get_word_counts() gives the model's words with their counts in training."
)
NO_GRAPH_MESSAGE = (
    "spacy_greedycws builds no graph of words. jieba.dt.segmenter.known_words(text) gives every known word "
    "with its offsets, and jieba.dt.segmenter.explain(text) explains each boundary."
)
NO_WHOOSH_MESSAGE = (
    "spacy_greedycws has no analyzer for Whoosh. Write a whoosh.analysis.Tokenizer that yields a Token "
    'for each word, start and end of jieba.tokenize(text, mode="search").'
)


class UnsupportedError(GreedyCWSError, NotImplementedError):
    """A part of jieba's API that this package does not implement."""
