"""The two model stages of a cascade: gap scoring and beam search."""

import cython
from cython.cimports.libc.stdint import int16_t, uint8_t
from cython.cimports.libc.string import memset
from cython.cimports.spacy_greedycws.cascade.boundary_model import BoundaryModel
from cython.cimports.spacy_greedycws.cascade.scorer.search import BeamSearch
from cython.cimports.spacy_greedycws.core.engine import Engine
from cython.cimports.spacy_greedycws.text.alphabet import Alphabet
from cython.cimports.spacy_greedycws.text.buffer import LOGIT_SCALE, GapState, TextBuffer


@cython.cclass
class CascadeEngine(Engine):
    """Passes each gap whose logit is within `threshold` of zero to `search`.

    If `boundary_model` is None, `search` decides every UNKNOWN gap.
    """

    def __init__(
        self, alphabet: Alphabet, boundary_model: BoundaryModel | None, search: BeamSearch, threshold: float
    ) -> None:
        super().__init__(alphabet)
        self.boundary_model, self.search = boundary_model, search
        self.threshold = round(min(threshold * LOGIT_SCALE, 32767))

    def score_gaps(self, buffer: TextBuffer) -> cython.int:
        logits: cython.pointer[int16_t] = buffer.logits
        gaps: cython.pointer[uint8_t] = buffer.pretoken_gaps
        n_pretokens: cython.Py_ssize_t = buffer.n_pretokens
        threshold: int16_t = self.threshold
        i: cython.Py_ssize_t
        if self.boundary_model is None:
            memset(logits, 0, 2 * (n_pretokens + 1))
        else:
            self.boundary_model.write_logits(buffer.ids, n_pretokens, logits)
        if buffer.has_bias:
            for i in range(n_pretokens):
                logits[i] += buffer.bias[buffer.offsets[i]]
        if self.boundary_model is not None:
            for i in range(n_pretokens):
                predicted_state: uint8_t = (logits[i] > threshold) * GapState.BOUNDARY + (
                    logits[i] <= -threshold
                ) * GapState.NO_BOUNDARY
                gaps[i] = gaps[i] if gaps[i] != GapState.UNKNOWN else predicted_state
        return 0

    def decode_gaps(self, buffer: TextBuffer) -> cython.int:
        return self.search.decode_gaps(buffer, cython.NULL)

    def contains_word(
        self, buffer: TextBuffer, first: cython.Py_ssize_t, last: cython.Py_ssize_t
    ) -> cython.int:
        return self.search.find_word_id(buffer.ids + first, last - first) >= 0
