"""Features of an n-gram in a text chunk: its segmentation, its contexts and the counts of its parts."""

from collections.abc import Iterator

import numpy as np

from .lexicon_statistics import BEGIN_TAG, END_TAG, NOT_IN_LEXICON, SINGLE_TAG, LexiconStatistics
from .ngrams import NON_HAN_ID, NgramCounter, Occurrences, compute_branching_entropy
from .text_chunks import TextChunk

type Features = dict[str, np.ndarray]  # each array has shape (n_candidates,)

MAX_COUNT = 100  # features clip larger occurrence counts to this


class ContextFeatureExtractor:
    """`iter_repeated_ngrams` must yield a length before `extract_features` is called for that length."""

    def __init__(self, chunk: TextChunk, statistics: LexiconStatistics) -> None:
        self.chunk, self.statistics, self.counter = chunk, statistics, NgramCounter(chunk.chars)
        chars, boundaries = chunk.chars, chunk.boundaries
        n_characters = len(self.counter.counts[0])
        word_starts, is_single_character = np.flatnonzero(boundaries), boundaries & np.roll(boundaries, -1)
        # For each length from 1, the fraction of each n-gram's occurrences that are a single token.
        self.single_token_rates = [np.bincount(chars, is_single_character) / self.counter.counts[0].clip(1)]
        # Each character's similarity to a particle: 0 if it is almost never a complete word.
        self.particle_scores = (statistics.get_standalone_log_rates(np.arange(n_characters)) + 12).clip(0)
        self.particle_scores[NON_HAN_ID] = 0
        # Names occur in the same contexts as pronouns. A score is the log ratio of a character's rate next to
        # a pronoun to its rate next to any word.
        pronouns = np.flatnonzero(is_single_character & ((chars == ord("他")) | (chars == ord("她"))))
        self.pronoun_scores = {}
        for side, pronoun_contexts, word_contexts in (
            ("left", pronouns - 1, word_starts - 1),
            ("right", pronouns + 1, word_starts),
        ):
            pronoun_counts, word_counts = (
                np.bincount(chars[offsets], minlength=n_characters)
                for offsets in (pronoun_contexts, word_contexts)
            )
            self.pronoun_scores[side] = np.log(
                (pronoun_counts + 1) / (word_counts * len(pronoun_contexts) / len(word_contexts) + 1)
            )

    def iter_repeated_ngrams(
        self, min_count: int, max_length: int
    ) -> Iterator[tuple[Occurrences, np.ndarray]]:
        """Yield for each length the repeated n-grams, and how often each is segmented as a single token."""
        for occurrences in self.counter.iter_repeated_ngrams(min_count, max_length):
            single_token_counts = occurrences.sum_per_ngram(
                occurrences.is_single_token(self.chunk.boundaries)
            )
            self.single_token_rates.append(single_token_counts / occurrences.counts)
            yield occurrences, single_token_counts

    def extract_features(self, occurrences: Occurrences, ngrams: np.ndarray, counts: np.ndarray) -> Features:
        """Return the features of `ngrams` at `occurrences`. `counts` are their totals in the chunk."""
        _, boundaries, logits, inside_lexicon_word = self.chunk
        length, starts, first_starts = occurrences.length, occurrences.starts, occurrences.get_first_starts()
        # For each gap from the n-gram's start to its end, the mean over its occurrences.
        boundary_rates, mean_logits = (
            np.array([occurrences.mean_per_ngram(values[gap:][starts]) for gap in range(length + 1)])
            for values in (boundaries, logits)
        )
        splits = range(1, length)
        split_rates = [
            np.minimum(
                self._get_single_token_rates(first_starts, n),
                self._get_single_token_rates(first_starts + n, length - n),
            )
            for n in splits
        ]
        features = {
            "cohesion": self.counter.compute_cohesion(first_starts, length),
            "max_inner_boundary_rate": boundary_rates[1:-1].max(axis=0),
            "max_inner_logit": mean_logits[1:-1].max(axis=0),
            "inside_lexicon_word_rate": np.mean(
                [occurrences.mean_per_ngram(inside_lexicon_word[gap:][starts]) for gap in splits], axis=0
            ),
            "two_token_rate": np.max(split_rates, axis=0),
        }
        for side, end, inner in ("left", 0, 1), ("right", -1, -2):
            side_features = {
                "outer_boundary_rate": boundary_rates[end],
                "inner_boundary_rate": boundary_rates[inner],
                "outer_logit": mean_logits[end],
                "inner_logit": mean_logits[inner],
                **self._extract_context_features(side, occurrences),
                **self._extract_affix_features(side, first_starts, ngrams, counts),
            }
            features |= {f"{side}_{name}": values for name, values in side_features.items()}
        return features

    def _extract_context_features(self, side: str, occurrences: Occurrences) -> Features:
        """Return features that indicate whether the word continues beyond the n-gram on `side`."""
        contexts = self.chunk.chars[occurrences.starts + (-1 if side == "left" else occurrences.length)]
        entropy, top_fraction = compute_branching_entropy(occurrences, contexts)
        return {
            "branching_entropy": (entropy / np.log(occurrences.counts.clip(max=MAX_COUNT))).clip(max=1),
            "top_context_fraction": top_fraction,
            "non_han_context_fraction": occurrences.mean_per_ngram(contexts == NON_HAN_ID),
            "context_particle_score": occurrences.mean_per_ngram(self.particle_scores[contexts]),
            "context_pronoun_score": occurrences.mean_per_ngram(self.pronoun_scores[side][contexts]),
        }

    def _extract_affix_features(
        self, side: str, first_starts: np.ndarray, ngrams: np.ndarray, counts: np.ndarray
    ) -> Features:
        """Return features that indicate whether the n-gram has one or two surplus characters on `side`."""
        statistics, length = self.statistics, ngrams.shape[1]
        if side == "left":
            character, tag, parts = ngrams[:, 0], BEGIN_TAG, {"remainder": (1, length - 1), "bigram": (0, 2)}
        else:
            character = ngrams[:, -1]
            tag = END_TAG
            parts = {"remainder": (0, length - 1), "bigram": (length - 2, 2)}
        tags, n_chars = statistics.get_tag_log_probabilities(character), len(self.chunk.chars)
        part_counts = self.counter.counts[0][character]
        standalone_log_rates = statistics.get_standalone_log_rates(character)
        features = {
            "character_log_fraction": np.log(counts / part_counts).clip(-6),
            "character_keyness": np.log(part_counts / n_chars) - standalone_log_rates + tags[:, SINGLE_TAG],
            "character_single_token_rate": self.single_token_rates[0][character],
            "character_standalone_log_rate": standalone_log_rates,
            "character_single_log_probability": tags[:, SINGLE_TAG],
            "character_position_log_probability": tags[:, tag],
            "character_name_score": statistics.get_name_scores(character),
        }
        for name, (offset, size) in parts.items():
            part = ngrams[:, offset : offset + size]
            ngram_ids = self.counter.find_ngram_ids(first_starts + offset, size)
            part_counts = self.counter.counts[size - 1][ngram_ids]
            training_counts = statistics.get_training_counts(part)
            features |= {
                f"{name}_log_fraction": np.log(counts / part_counts).clip(-6),
                f"{name}_single_token_rate": self.single_token_rates[size - 1][ngram_ids],
                f"{name}_in_lexicon": training_counts != NOT_IN_LEXICON,
                f"{name}_log_training_count": np.log1p(training_counts.clip(0)),
            }
            if name == "bigram":
                background_rates = statistics.get_bigram_log_rates(part)[:, 0]
                features |= {
                    "bigram_background_log_rate": background_rates,
                    "bigram_keyness": np.log(part_counts / n_chars) - background_rates,
                }
        return features

    def _get_single_token_rates(self, starts: np.ndarray, length: int) -> np.ndarray:
        return self.single_token_rates[length - 1][self.counter.find_ngram_ids(starts, length)]
