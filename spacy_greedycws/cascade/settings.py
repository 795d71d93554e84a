"""The inference settings of a cascade."""

from typing import NamedTuple


class InferenceSettings(NamedTuple):
    """The field names are keys of saved models and of the `cutting` config section."""

    threshold: float  # θ: the boundary model decides each gap whose absolute logit exceeds this
    logit_weight: float  # λ: the weight of the UNKNOWN gaps' logits in a path's score
    beam: int  # the beam width
    history: int  # the number of words before a region that the scorer reads
    long_words: bool  # whether a lexicon word may be longer than the scorer's `max_word_length`
    lookahead: bool = False  # whether a path's score includes the word after the region
    neighbour_factor: float = 0.0  # the multiplier of θ for a gap adjacent to an UNKNOWN gap
    crossing_cost: float = 0.0  # of a crossing error, if a wrong gap costs 1; 0 selects the top-scoring path
