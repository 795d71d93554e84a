"""The words among a trie's n-grams, with their training counts and word-list flags."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...errors import ModelError
from ...serialization.archive import Arrays, get_validated_array
from .packing import can_pack, pack_trie, unpack_trie
from .trie import N_BRANCHES, Trie


class Lexicon(NamedTuple):
    """The words of the scorer's word table have the lowest word ids."""

    trie: Trie
    word_ids: np.ndarray  # indexed by node; -1 if the n-gram is not a word
    counts: np.ndarray  # indexed by word id: occurrences in training, capped at 65,535
    word_list_flags: np.ndarray  # indexed by word id: two bits for each word list; see `read_word_lists`

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], n_ids: int) -> Lexicon:
        """Validate and load the saved `arrays` of a lexicon over `n_ids` pretoken ids."""
        if "nodes" in arrays:  # format version 1, or a trie that is too large to pack
            branches = get_validated_array(arrays, "branches", np.int32, n_ids * N_BRANCHES)
            trie = Trie(get_validated_array(arrays, "nodes", np.int32, None, 4), branches)
            word_ids = get_validated_array(arrays, "word_ids", np.int32, len(trie))
        else:
            trie, word_ids = unpack_trie(arrays, n_ids)
        flags = get_validated_array(arrays, "listed", np.uint8, None)
        counts = get_validated_array(arrays, "counts", np.uint16, None)
        min_id, max_id = int(word_ids.min()), max(int(word_ids.max()), len(counts) - 1)
        if min_id < -1 or max_id >= len(flags):
            raise ModelError(f"word ids must be between -1 and {len(flags) - 1}, got {min_id} to {max_id}")
        return cls(trie, word_ids, np.pad(counts, (0, len(flags) - len(counts))), flags)

    def to_arrays(self) -> Arrays:
        """Return the arrays to save."""
        # Words that occur only in a word list have the highest ids, so trimming omits most zero counts.
        arrays = {"counts": np.trim_zeros(self.counts, "b"), "listed": self.word_list_flags}
        if can_pack(self.trie):
            return arrays | pack_trie(self.trie, self._find_word_nodes())
        return arrays | {
            "nodes": self.trie.nodes,
            "branches": self.trie.branch_bases,
            "word_ids": self.word_ids,
        }

    def decode_words(self) -> np.ndarray:
        """Return the pretoken ids of each word: (n_words, MAX_NGRAM_LENGTH)."""
        return self.trie.decode_ngrams()[self._find_word_nodes()]

    def _find_word_nodes(self) -> np.ndarray:
        """Return the node index of each word id."""
        word_nodes = np.zeros(len(self.counts), dtype=np.int64)
        node_indices = np.flatnonzero(self.word_ids >= 0)
        word_nodes[self.word_ids[node_indices]] = node_indices
        return word_nodes
