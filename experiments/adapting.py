"""Measure each method of domain adaptation, and print the result tables."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, NamedTuple

from typer import Option

from benchmarks.data import read_gold_sets
from benchmarks.measure import format_table
from benchmarks.options import DataDirectory, ModelSource, UseDevSets
from scripts.runner import run_script
from spacy_greedycws import Segmenter
from spacy_greedycws.adaptation import pseudo_labels, run
from spacy_greedycws.corpus.validation import split_train_dev
from spacy_greedycws.evaluation import Spans, evaluate, match_spans
from spacy_greedycws.new_words import find_new_words
from spacy_greedycws.new_words.text_chunks import IS_HAN
from spacy_greedycws.teacher import Teacher
from spacy_greedycws.teacher.labelling import label_sequences
from spacy_greedycws.text.alphabet import to_code_points
from spacy_greedycws.training.run import train_pipeline

from .folds import Sentences, read_medical_forum, read_weibo
from .novels import (
    CHARACTER_NAMES,
    join_words,
    merge_character_names,
    read_first_sequences,
    take_first_sentences,
)
from .renaming import Renamer

_EXCERPT_LENGTH = 30_000  # characters in the first chapters of a book
_TIMEOUT_SECONDS = 86_400  # long enough to label every sequence on any machine


class Domain(NamedTuple):
    """An adaptation method may read `raw`. It is scored on `reference`, which it never sees."""

    raw: list[str]
    reference: Sentences


def find_often_missegmented_words(segmenter: Segmenter, reference: Sentences) -> set[str]:
    """Find the Han words that occur at least 15 times in `reference` and that `segmenter` misses in 20%."""
    words = [word for sentence in reference for word in [*sentence, "\n"]]
    is_correct = match_spans(Spans.from_words(words), Spans.from_words(segmenter.cut("".join(words)))).same
    counts = Counter(words)
    error_counts = Counter(word for word, correct in zip(words, is_correct, strict=True) if not correct)
    return {
        word
        for word, count in counts.items()
        if count >= 15
        and 5 * error_counts[word] >= count
        and len(word) > 1
        and IS_HAN[to_code_points(word)].all()
    }


def extract_terms(base: Segmenter, sentences: Sentences) -> set[str]:
    """Extract the repeated words of `sentences` that `base` lacks and that are a word in 90% of matches."""
    counts, text = Counter(chain.from_iterable(sentences)), "\n".join(join_words(sentences))
    oov_words = (word for word, count in counts.items() if count > 1 and not base.model.contains_word(word))
    return {word for word in oov_words if len(word) > 1 and counts[word] >= 0.9 * text.count(word)}


def score_new_words(base: Segmenter, reference: Sentences) -> list[str]:
    texts = join_words(reference)
    new_words = {new_word.word for new_word in find_new_words(texts, base)}
    expected = find_often_missegmented_words(base, reference)
    before, after = (
        100 * evaluate(s, reference).f1 for s in (base, pseudo_labels.with_words(base, new_words))
    )
    return [
        f"{sum(map(len, texts)):,}",
        f"{len(new_words.intersection(chain.from_iterable(reference)))} of {len(new_words)}",
        f"{len(new_words & expected)} of {len(expected)}",
        f"{before:.2f}",
        f"{after - before:+.2f}",
    ]


class AdaptationExperiment:
    def __init__(self, data: Path, model: str, logit_cache: Path, model_directory: Path, dev: bool) -> None:
        self.data, self.model, self.logit_cache, self.model_directory, self.dev = (
            data,
            model,
            logit_cache,
            model_directory,
            dev,
        )
        self.base, self.teacher, self.gold = Segmenter.load(model), Teacher(), read_gold_sets(data, dev)
        self.base_f1 = {name: evaluate(self.base, gold).f1 for name, gold in self.gold.items()}
        self.forum_train = read_medical_forum(data, "train")
        self.rename_words = Renamer(data, seed=1 if dev else 2)  # the ranker was trained with seed 0

    def label_source(self, source: str, n_characters: int) -> Sentences:
        sentences = label_sequences(
            self.teacher, read_first_sequences(self.data, source, n_characters), self.logit_cache
        )
        return merge_character_names(source, sentences) if source in CHARACTER_NAMES else sentences

    def measure_new_words(self) -> str:
        novel, stories = (
            self.label_source("三侠五义", 150_000),
            self.label_source("fiction_xudishan", 150_000),
        )
        abstracts = self.label_source("medicine_csl", 60_000)
        texts = {
            "a novel": novel,
            "its first chapters": take_first_sentences(novel, _EXCERPT_LENGTH),
            "stories": stories,
            "the first of them": take_first_sentences(stories, _EXCERPT_LENGTH),
            "medical abstracts": abstracts,
        }
        texts |= {f"{name}, renamed": self.rename_words(text) for name, text in texts.items()} | self.gold
        header = ["raw text", "characters", "entries that are words", "miscut words found", "F1", "change"]
        return format_table(header, ([name, *score_new_words(self.base, texts[name])] for name in texts))

    def iter_domains(self) -> Iterator[tuple[str, Domain]]:
        for name, source in ("a novel", "三侠五义"), ("stories", "fiction_xudishan"):
            sentences = self.label_source(source, 150_000)
            yield name, Domain(join_words(sentences), sentences)
            start = take_first_sentences(sentences, 4 * _EXCERPT_LENGTH)
            yield f"{name}, the unread end", Domain(join_words(start), sentences[len(start) :])
            renamed = self.rename_words(take_first_sentences(sentences, _EXCERPT_LENGTH))
            yield f"{name}, renamed", Domain(join_words(renamed), renamed)
        posts = read_weibo(self.data, "train") if self.dev else read_weibo(self.data)
        yield "Weibo", Domain(join_words(posts), posts)
        questions = self.forum_train if self.dev else self.gold["medical forum"]
        yield "medical forum", Domain(join_words(questions), questions)
        yield (
            "medical forum, unread questions",
            Domain(join_words(self.forum_train), self.gold["medical forum"]),
        )

    def adapt_base(self, texts: list[str]) -> Segmenter:
        run.adapt_model(
            texts,
            self.model,
            self.teacher,
            self.model_directory,
            self.logit_cache,
            time.monotonic() + _TIMEOUT_SECONDS,
        )
        return Segmenter.load(self.model_directory)

    def finetune_base(self, sentences: Sentences) -> Segmenter:
        parts = split_train_dev(pseudo_labels.to_sentences(sentences), "the corpus")
        train_pipeline(
            "finetune",
            *parts,
            self.model_directory,
            {"paths.base": self.model},
            refit=True,
            overwrite=True,
            quiet=True,
        )
        return Segmenter.load(self.model_directory)

    def compare_with_base(self, segmenter: Segmenter, name: str, reference: Sentences) -> list[str]:
        before, after = evaluate(self.base, reference), evaluate(segmenter, reference)
        others = (other for other in self.gold if not name.startswith(other))
        other_f1_change = mean(
            evaluate(segmenter, self.gold[other]).f1 - self.base_f1[other] for other in others
        )
        return [
            f"{100 * before.f1:.1f} → {100 * after.f1:.1f}",
            f"{before.crossings:.2f} → {after.crossings:.2f}",
            f"{100 * other_f1_change:+.2f}",
        ]

    def measure_adapt(self) -> str:
        rows = (
            [name, f"{sum(map(len, raw)):,}", *self.compare_with_base(self.adapt_base(raw), name, reference)]
            for name, (raw, reference) in self.iter_domains()
        )
        return format_table(["domain", "characters of raw text", "F1", "crossings", "F1 elsewhere"], rows)

    def measure_methods(self) -> str:
        """Compare the methods. The times exclude start-up and the labelling of cached sequences."""
        gold, raw = self.forum_train, join_words(self.forum_train)
        terms = extract_terms(self.base, gold)
        methods: dict[str, Callable[[], Segmenter]] = {
            f"a list of {len(terms):,} words": lambda: pseudo_labels.with_words(self.base, terms),
            "new-words": lambda: pseudo_labels.with_words(
                self.base, (w for w, *_ in find_new_words(raw, self.base))
            ),
            "adapt": lambda: self.adapt_base(raw),
            "train on 200 sentences": lambda: self.finetune_base(gold[:200]),
            f"train on {len(gold):,} sentences": lambda: self.finetune_base(gold),
        }
        rows = []
        for name, method in methods.items():
            start = time.process_time()
            segmenter = method()
            seconds = f"{time.process_time() - start:.1f}"
            rows.append(
                [
                    name,
                    seconds,
                    *self.compare_with_base(segmenter, "medical forum", self.gold["medical forum"]),
                ]
            )
        return format_table(["method", "CPU seconds", "F1", "crossings", "F1 elsewhere"], rows)


def main(
    data: DataDirectory,
    model: ModelSource = "default",
    only: Literal["methods", "new_words", "adapt"] | None = None,
    dev: UseDevSets = False,
    logit_cache: Annotated[Path, Option(help="Caches the teacher's logits.")] = Path(
        "training/adapting.jsonl"
    ),
) -> None:
    """Measure each method of domain adaptation, and print the result tables."""
    with TemporaryDirectory() as model_directory:
        experiment = AdaptationExperiment(data, model, logit_cache, Path(model_directory), dev)
        measurements = {
            "methods": experiment.measure_methods,
            "new_words": experiment.measure_new_words,
            "adapt": experiment.measure_adapt,
        }
        for name in [only] if only else measurements:
            print(measurements[name](), flush=True)


if __name__ == "__main__":
    run_script(main)
