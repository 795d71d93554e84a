"""The two corpora on which adaptation is measured, and cross-validation over any training function."""

from collections.abc import Callable, Iterator
from pathlib import Path

from spacy_greedycws import Segmenter
from spacy_greedycws.corpus import read_corpus
from spacy_greedycws.evaluation import Counts, Scores, count_matches

type Sentences = list[list[str]]
type TrainFunction = Callable[[Sentences], Segmenter]


def read_weibo(data: Path, *splits: str) -> Sentences:
    """Read the `splits` of the Weibo Treebank under `data`, or all 1,000 posts if none is named."""
    files = (data / "weibo_treebank" / f"{split}.conll" for split in splits or ("train", "dev", "test"))
    return [words for file in files for words in read_corpus(file)]


def read_medical_forum(data: Path, split: str) -> Sentences:
    """Read `split` of the medical forum corpus under `data`: "train", "dev" or "test"."""
    return list(read_corpus(data / "medical_forum" / f"forum_{split}.txt", "bmes"))


def split_folds(sentences: Sentences, fold_count: int = 10) -> Iterator[tuple[Sentences, Sentences]]:
    """Yield the training and test sentences of each fold. Fold k tests `sentences[k::fold_count]`."""
    for fold in range(fold_count):
        yield (
            [words for i, words in enumerate(sentences) if i % fold_count != fold],
            sentences[fold::fold_count],
        )


def cross_validate(train: TrainFunction, sentences: Sentences, fold_count: int = 10) -> Scores:
    """Score `train` on `fold_count` folds of `sentences`, micro-averaged."""
    fold_counts = (_count_split_matches(train, *fold) for fold in split_folds(sentences, fold_count))
    return sum(fold_counts, Counts()).to_scores()


def evaluate_split(train: TrainFunction, training: Sentences, test: Sentences) -> Scores:
    """Score `train(training)` on `test`. OOV means absent from `training`, so all systems share the set."""
    return _count_split_matches(train, training, test).to_scores()


def _count_split_matches(train: TrainFunction, training: Sentences, test: Sentences) -> Counts:
    segmenter = train(training)
    vocabulary = {word for words in training for word in words}
    return count_matches(test, (segmenter.cut("".join(words)) for words in test), vocabulary.__contains__)
