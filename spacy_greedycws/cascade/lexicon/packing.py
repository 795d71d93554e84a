"""Serialization of a trie and its word ids, at under half their size in memory and fast to unpack.

heads         for each node, its parent and the fields that packing.pxd defines
bases         the base of each node that has children
weights       each node's positional weights after the word bucket, without trailing zeros; then eight zeros
branch_bits   one bit for each branch, set if the branch has a base
branch_bases  the bases of those branches
ranked_slots  the node indices of the lowest word ids; the remaining ids are assigned in node order
"""

from collections.abc import Mapping

import cython
import numpy as np
from cython.cimports.libc.stdint import int8_t, int32_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.spacy_greedycws.cascade.lexicon.packing import (
    HAS_BASE,
    N_WEIGHTS,
    PARENT_BITS,
    SEQUENTIAL_ID,
    SKIPS_WEIGHT,
    WORD_BUCKET,
)
from cython.cimports.spacy_greedycws.cascade.lexicon.trie import N_BRANCHES, N_POSITIONS, Node

from ...errors import ModelError
from ...serialization.archive import Arrays, get_validated_array
from ...util.huge_pages import allocate_huge_page_zeros
from .trie import Trie


def can_pack(trie: Trie) -> bool:
    """Return whether every parent in `trie` fits in PARENT_BITS bits."""
    return len(trie) + len(trie.branch_bases) + 1 <= 1 << PARENT_BITS


def pack_trie(trie: Trie, word_nodes: np.ndarray) -> Arrays:
    """Return the packed arrays of `trie`. `word_nodes` has the node index of each word id."""
    bases, weights = trie.nodes[:, 0], trie.get_positional_weights()
    positions = np.arange(N_POSITIONS, dtype=np.int8)
    last_nonzero, skips_weight = ((weights != 0) * positions).max(axis=1), weights[:, 1] == 0
    is_stored = (positions > skips_weight[:, None]) & (positions <= last_nonzero[:, None])
    n_ranked = 1 + np.flatnonzero(np.diff(word_nodes) <= 0).max(initial=-1)
    heads = (trie.nodes[:, 1] + len(trie.branch_bases) + 1).astype(np.uint32)  # the lowest parent becomes 0
    heads[word_nodes[n_ranked:]] |= 1 << SEQUENTIAL_ID
    for shift, values in (
        (WORD_BUCKET, weights[:, 0] & 3),
        (HAS_BASE, bases != 0),
        (SKIPS_WEIGHT, skips_weight),
        (N_WEIGHTS, is_stored.sum(axis=1)),
    ):
        heads |= values.astype(np.uint32) << shift
    return {
        "heads": heads,
        "bases": bases[bases != 0],
        "weights": np.pad(weights[is_stored], (0, N_POSITIONS)),
        "branch_bits": np.packbits(trie.branch_bases != 0),
        "branch_bases": trie.branch_bases[trie.branch_bases != 0],
        "ranked_slots": word_nodes[:n_ranked].astype(np.uint32),
    }


def unpack_trie(arrays: Mapping[str, np.ndarray], n_ids: int) -> tuple[Trie, np.ndarray]:
    """Return the trie over `n_ids` pretoken ids that `arrays` encode, and each node's word id or -1."""
    heads = get_validated_array(arrays, "heads", np.uint32, None)
    ranked_nodes = get_validated_array(arrays, "ranked_slots", np.uint32, None)
    min_node_count = max(n_ids, int(ranked_nodes.max(initial=0)) + 1)
    if len(heads) < min_node_count:
        raise ModelError(
            f"trie index out of bounds: expected at least {min_node_count} nodes, got {len(heads)}"
        )
    used_branches = np.flatnonzero(
        np.unpackbits(get_validated_array(arrays, "branch_bits", np.uint8, n_ids * N_BRANCHES // 8))
    )
    block = allocate_huge_page_zeros(4 * (n_ids * N_BRANCHES + 5 * len(heads))).view(np.int32)
    branch_bases, nodes, word_ids = np.split(block, [n_ids * N_BRANCHES, len(block) - len(heads)])
    branch_bases[used_branches] = get_validated_array(arrays, "branch_bases", np.int32, len(used_branches))
    bases = get_validated_array(arrays, "bases", np.int32, None)
    weights = get_validated_array(arrays, "weights", np.int8, None)
    _unpack_nodes(
        nodes, word_ids, heads, np.append(bases, np.int32(0)), weights, len(branch_bases), len(ranked_nodes)
    )
    word_ids[ranked_nodes] = np.arange(len(ranked_nodes), dtype=np.int32)
    return Trie(nodes.reshape(-1, 4), branch_bases), word_ids


@cython.cfunc
def _unpack_nodes(
    nodes: int32_t[::1],
    word_ids: int32_t[::1],
    heads: cython.const[uint32_t][::1],  # type: ignore[valid-type]
    bases: cython.const[int32_t][::1],  # type: ignore[valid-type]
    weights: cython.const[int8_t][::1],  # type: ignore[valid-type]
    n_branches: int32_t,
    next_word_id: int32_t,
) -> cython.int:
    """Fill `nodes` and `word_ids` from `heads`, `bases` and `weights`.

    `bases` and `weights` end in zeros, so each node can read them unconditionally and then mask the result.
    """
    table: cython.pointer[Node] = cython.cast(cython.pointer[Node], cython.address(nodes[0]))
    next_base: cython.Py_ssize_t = 0
    next_weight: cython.Py_ssize_t = 0
    node_weights: uint64_t = 0
    node_index: cython.Py_ssize_t
    for node_index in range(heads.shape[0]):
        if next_base >= bases.shape[0] or next_weight + N_POSITIONS > weights.shape[0]:
            raise ModelError("the trie's 'bases' or 'weights' array is shorter than 'heads' specifies")
        head: uint32_t = heads[node_index]
        has_base: int32_t = head >> HAS_BASE & 1
        is_word: int32_t = head >> SEQUENTIAL_ID & 1
        n_weights: cython.int = head >> N_WEIGHTS
        memcpy(cython.address(node_weights), cython.address(weights[next_weight]), N_POSITIONS)
        node_weights &= (cython.cast(uint64_t, 1) << 8 * n_weights) - 1
        node_weights = node_weights << 8 + 8 * (head >> SKIPS_WEIGHT & 1) | head >> WORD_BUCKET & 3
        memcpy(table[node_index].weights, cython.address(node_weights), N_POSITIONS)
        table[node_index].base = bases[next_base] & -has_base
        table[node_index].parent = cython.cast(int32_t, head & (1 << PARENT_BITS) - 1) - n_branches - 1
        word_ids[node_index] = next_word_id | is_word - 1
        next_base, next_weight, next_word_id = (
            next_base + has_base,
            next_weight + n_weights,
            next_word_id + is_word,
        )
    if next_base + 1 != bases.shape[0] or next_weight + N_POSITIONS != weights.shape[0]:
        raise ModelError("the trie's 'bases' or 'weights' array is longer than 'heads' specifies")
    return 0
