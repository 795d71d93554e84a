"""Measure the morpheme CRF, and print the table of docs/morphemes.md."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from benchmarks.options import DataDirectory
from scripts.runner import run_script
from spacy_greedycws import Segmenter
from spacy_greedycws.evaluation import Scores
from spacy_greedycws.training.morpheme_learner import create_learner

from .folds import Sentences, TrainFunction, cross_validate, evaluate_split, read_medical_forum, read_weibo


def train_crf(sentences: Sentences, **settings: Any) -> Segmenter:
    learner = create_learner(**settings)
    learner.initialize(sentences, None)
    return Segmenter(learner.build())


def create_systems(data: Path) -> dict[str, TrainFunction]:
    bundled = Segmenter.load()
    tagged_path = str(data / "peoples_daily" / "199801.txt.gz")
    train_unstacked = partial(train_crf, stacked=False)
    return {
        "The paper's system, with parts of speech from People's Daily": partial(
            train_unstacked, pos=tagged_path
        ),
        "The paper's system, with those parts of speech but no inventory": partial(
            train_unstacked, pos=tagged_path, long_morphemes=False
        ),
        "The paper's system, with the bundled parts of speech": train_unstacked,
        "The paper's system, with no parts of speech": partial(train_unstacked, pos=None),
        "The bundled model alone, with no further training": lambda sentences: bundled,
        "Stacked on the bundled model (the default)": train_crf,
        "Stacked on the bundled model, with no parts of speech": partial(train_crf, pos=None),
    }


def format_scores(scores: Scores) -> str:
    return (
        f"{100 * scores.f1:.1f} / {100 * (scores.oov_recall or 0):.1f} / {100 * scores.sentence_accuracy:.0f}"
    )


def main(
    data: DataDirectory,
    only: Annotated[str, Option(help="Measure only the systems whose name contains this string.")] = "",
) -> None:
    """Measure the morpheme CRF. DATA contains weibo_treebank/, medical_forum/ and peoples_daily/."""
    posts = read_weibo(data)
    training, test = (read_medical_forum(data, split) for split in ("train", "test"))
    print("| System | Weibo | Forum, 200 sentences | Forum, all sentences |")
    print("|---|---|---|---|")
    for name, train in create_systems(data).items():
        if only in name:
            results = [
                cross_validate(train, posts),
                *(evaluate_split(train, training[:n], test) for n in (200, None)),
            ]
            print("|", " | ".join([name, *map(format_scores, results)]), "|", flush=True)


if __name__ == "__main__":
    run_script(main)
