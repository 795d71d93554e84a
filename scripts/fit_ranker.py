"""Fit the ranker of new words, and write spacy_greedycws/new_words/ranker.json.

The training data is the teacher's labels of DATA/open_text, both unchanged and with generated names and
terms.
"""

import json
import warnings
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from experiments.folds import Sentences
from experiments.novels import HELD_OUT, NOVELS, read_first_sequences, take_first_sentences
from experiments.renaming import Renamer
from scripts.runner import run_script
from spacy_greedycws import Segmenter, new_words
from spacy_greedycws.new_words.features import Features, extract_features
from spacy_greedycws.new_words.lexicon_statistics import LexiconStatistics
from spacy_greedycws.new_words.ranking import Ranker
from spacy_greedycws.new_words.text_chunks import IS_HAN, iter_text_chunks
from spacy_greedycws.teacher import Teacher
from spacy_greedycws.teacher.labelling import label_sequences
from spacy_greedycws.text.alphabet import to_code_points

FICTION = [
    *(title for title in NOVELS if title not in HELD_OUT),
    *("fiction_luxun", "fiction_xiaohong", "fiction_yudafu"),
]
DOMAINS = """
    tech_d2l tech_javaguide science_wuliwiki medicine_tico19 medicine_mtfwiki howto_howtocook law_prccourts
    finance_fineva reviews_asap wikipedia_zhwiki dialogue_kdconv government_workreports games_liferestart
    news_ntrex wikipedia-hant_drcd fiction-hant_luxun
""".split()
# The fraction of a positive candidate's occurrences that must be gold words. It is higher for trained words,
# because the teacher joins those phrases inconsistently.
_MIN_WORD_RATE_IF_NEW, _MIN_WORD_RATE_IF_TRAINED = 0.6, 0.8
_EASY_NEGATIVE_SAMPLE_RATE = 0.3
# A single fit has high variance, so several networks are merged into one that averages their logits.
_ENSEMBLE_SIZE = 4


class HardExampleRenamer(Renamer):
    """Also samples names that are in the lexicon but that `segmenter` splits. Random names rarely are."""

    def __init__(self, data: Path, segmenter: Segmenter) -> None:
        super().__init__(data, seed=0)
        counts, surnames = segmenter.model.get_word_counts(), set(self.surnames[:300])
        self.split_lexicon_names = [
            word
            for word in counts
            if word[0] in surnames
            and len(word) in (2, 3)
            and max(counts.get(part, 0) for part in (word, word[:2], word[-2:])) < 5  # excludes 黄先生
            and word not in segmenter.cut(f"只见{word}不说话")
        ]

    def generate_name(self) -> str:
        return (
            self.random.choice(self.split_lexicon_names)
            if self.random.random() < 0.08
            else super().generate_name()
        )


def build_training_texts(
    renamer: Renamer, fiction: list[Sentences], domains: list[Sentences]
) -> list[Sentences]:
    """Return texts of varied length. Most get generated names, since the lexicon may have the real ones."""
    short = [take_first_sentences(sentences[::-1], 30_000) for sentences in fiction]
    all_fiction, modern, all_domains = (list(chain(*group)) for group in (fiction, fiction[-3:], domains))
    to_rename = [*fiction, *fiction, *short, *short, *domains, all_fiction, modern, all_domains]
    return [*fiction, *domains, all_fiction, all_domains, *map(renamer, to_rename)]


def iter_examples(
    sentences: Sentences, segmenter: Segmenter, statistics: LexiconStatistics
) -> Iterator[tuple[Features, np.ndarray, np.ndarray]]:
    """Yield the candidates' features, their labels, and how many occurrences an entry would resegment."""
    words = [word for sentence in sentences for word in [*sentence, "\n"]]
    is_han = IS_HAN[to_code_points("".join(words))]
    starts_word = np.zeros(len(is_han) + 1, bool)
    starts_word[np.cumsum([0, *map(len, words)])] = True
    gold_boundaries = np.append(True, starts_word[:-1][is_han | np.roll(is_han, 1)])
    [chunk] = iter_text_chunks(map("".join, sentences), segmenter, statistics)
    for candidates in extract_features(chunk, statistics, min_count=3, max_length=6):
        occurrences = candidates.occurrences
        is_gold = occurrences.is_single_token(gold_boundaries)
        is_changed = ~occurrences.is_single_token(chunk.boundaries)
        n_changed = occurrences.sum_per_ngram(is_changed)
        n_corrected = occurrences.sum_per_ngram(is_changed & is_gold)
        word_rate = occurrences.mean_per_ngram(is_gold)
        is_word = word_rate >= np.where(
            candidates.training_counts > 0, _MIN_WORD_RATE_IF_TRAINED, _MIN_WORD_RATE_IF_NEW
        )
        is_word &= 2 * (n_corrected + word_rate) >= n_changed + 1
        has_outer_boundaries = (
            occurrences.mean_per_ngram(
                gold_boundaries[occurrences.starts] & gold_boundaries[occurrences.starts + occurrences.length]
            )
            >= 0.9
        )
        mask = is_word | ~(has_outer_boundaries & (n_changed >= 5) & _is_probable_name(candidates.features))
        features = {name: values[mask] for name, values in candidates.features.items()}
        yield features, is_word[mask], n_changed[mask]


def _is_probable_name(features: Features) -> np.ndarray:
    """Return a mask of probable names. The teacher often splits these wrongly, so its label is ignored."""
    return (
        features["starts_with_any_surname"]
        & (features["cohesion"] > -1.5)
        & (np.minimum(features["left_branching_entropy"], features["right_branching_entropy"]) > 0.5)
        & (features["right_remainder_log_fraction"] > np.where(features["has_length_2"], -2.3, -0.3))
    )


def fit_ranker(features: list[Features], is_word: np.ndarray, n_changed: np.ndarray) -> Ranker:
    from sklearn.neural_network import MLPClassifier

    inputs = np.concatenate([np.array(list(part.values()), np.float32).T for part in features])
    weights = np.sqrt(1 + n_changed.clip(max=50))
    is_easy_negative = ~is_word & (n_changed <= 15)  # the majority of candidates, so they are subsampled
    mask = ~is_easy_negative | (
        np.random.default_rng(0).random(len(is_easy_negative)) < _EASY_NEGATIVE_SAMPLE_RATE
    )
    weights[is_easy_negative] /= _EASY_NEGATIVE_SAMPLE_RATE
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0)
    scaled = (inputs[mask] - mean) / deviation
    networks = [
        MLPClassifier(
            (32,), alpha=0.2, batch_size=512, learning_rate_init=0.002, max_iter=30, random_state=seed
        )
        for seed in range(_ENSEMBLE_SIZE)
    ]
    with warnings.catch_warnings(action="ignore"):  # stopping before convergence is intended
        for network in networks:
            network.fit(scaled, is_word[mask], sample_weight=weights[mask])
    input_weights = np.hstack([network.coefs_[0] for network in networks]) / deviation[:, None]
    return Ranker(
        weights=dict(zip(features[0], _round_weights(input_weights), strict=True)),
        biases=_round_weights(
            np.hstack([network.intercepts_[0] for network in networks]) - mean @ input_weights
        ),
        output_weights=_round_weights(
            np.vstack([network.coefs_[1] for network in networks])[:, 0] / _ENSEMBLE_SIZE
        ),
        output_bias=_round_weights(np.mean([network.intercepts_[1] for network in networks], axis=0))[0],
    )


def _round_weights(values: np.ndarray) -> list:
    return values.astype(float).round(4).tolist()


def main(
    data: Path,
    model: Annotated[list[str] | None, Option(help="A model whose errors to train on. Repeatable.")] = None,
    logit_cache: Annotated[Path, Option(help="The cache of the teacher's logits.")] = Path(
        "training/adapting.jsonl"
    ),
) -> None:
    teacher = Teacher()
    fiction = [
        label_sequences(teacher, read_first_sequences(data, source, 150_000), logit_cache)
        for source in FICTION
    ]
    domains = [
        label_sequences(teacher, read_first_sequences(data, source, 30_000), logit_cache)
        for source in DOMAINS
    ]
    texts = build_training_texts(HardExampleRenamer(data, Segmenter.load()), fiction, domains)
    examples = []
    for segmenter in map(Segmenter.load, model or ["default"]):
        statistics = LexiconStatistics(segmenter.model)
        examples += [
            example for sentences in texts for example in iter_examples(sentences, segmenter, statistics)
        ]
    features, is_word, n_changed = zip(*examples, strict=True)
    ranker = fit_ranker(list(features), np.concatenate(is_word), np.concatenate(n_changed))
    Path(new_words.__file__).with_name("ranker.json").write_text(json.dumps(ranker._asdict()) + "\n")


if __name__ == "__main__":
    run_script(main)
