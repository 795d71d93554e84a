"""A double-array trie of n-grams of pretoken ids.

An n-gram is identified by its node index. Index 0 means no match, and the index of a unigram is its id. In
arguments and results, n-grams are rows of ids, zero-padded to `MAX_NGRAM_LENGTH`.

A frequent character starts thousands of bigrams, and sibling groups of that size would leave most of the
array empty. Therefore a first pretoken has `N_BRANCHES` bases, selected by the low bits of the second id. The
parent of a bigram is stored as -2 - its branch index.
"""

import cython
import numpy as np
from cython.cimports.libc.stdint import int32_t, uint8_t, uint16_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.spacy_greedycws.cascade.lexicon.trie import (
    BLOCK_SIZE,
    MAX_DENSE_LENGTH,
    MAX_NGRAM_LENGTH,
    N_BRANCHES,
    NgramMatches,
    Node,
)
from cython.cimports.spacy_greedycws.text.buffer import prefetch

from ...errors import ModelError

N_POSITIONS: int  # defined in the .pxd; declared here for mypy
_NO_PARENT = -1


@cython.final
@cython.cclass
class Trie:
    """`nodes` is an int32 array of shape (n_nodes, 4) with the layout of `Node`.

    `branch_bases` has shape (n_ids * N_BRANCHES,).
    """

    def __init__(self, nodes: np.ndarray, branch_bases: np.ndarray) -> None:
        self.nodes, self.branch_bases, self.n_ids = nodes, branch_bases, len(branch_bases) // N_BRANCHES
        # This check alone keeps every probe in bounds. The unsigned view also rejects negative bases.
        max_base = max(bases.view(np.uint32).max(initial=0) for bases in (nodes[:, 0], branch_bases))
        if not self.n_ids or int(max_base) + self.n_ids > len(nodes):
            raise ModelError(
                f"trie index out of bounds: base {max_base} + {self.n_ids} ids exceeds {len(nodes)} nodes"
            )
        table = cython.declare(cython.const[int32_t][:, ::1], nodes)
        branches = cython.declare(cython.const[int32_t][::1], branch_bases)
        self.table = cython.cast(cython.pointer[Node], cython.address(table[0, 0]))
        self.branches = cython.address(branches[0])

    def find_node(self, ids: cython.pointer[cython.const[uint16_t]], length: cython.Py_ssize_t) -> int32_t:
        """Return the node index of the n-gram `ids[:length]`, or 0."""
        node_index: int32_t = ids[0] if length <= MAX_NGRAM_LENGTH else 0
        i: cython.Py_ssize_t = 1
        while node_index and i < length:
            branch: int32_t = _get_branch_index(ids) if i == 1 else 0
            child: int32_t = (self.branches[branch] if i == 1 else self.table[node_index].base) + ids[i]
            node_index = child if self.table[child].parent == (-2 - branch if i == 1 else node_index) else 0
            i += 1
        return node_index

    def __len__(self) -> int:
        return len(self.nodes)

    def match_dense(
        self,
        ids: cython.pointer[cython.const[uint16_t]],
        count: cython.int,
        matches: cython.pointer[NgramMatches],
    ) -> cython.void:
        """Write to `matches` the n-grams of up to MAX_DENSE_LENGTH that start in `ids[:count]`.

        `ids` must be readable for MAX_NGRAM_LENGTH further elements. Cache misses dominate the run time, so
        there is one pass per length. Each pass prefetches the nodes that the next one probes, and no branch
        depends on the result of a probe. Every probe from node 0 fails.
        """
        table: cython.pointer[cython.const[Node]] = self.table
        branches: cython.pointer[cython.const[int32_t]] = self.branches
        probes = cython.declare(int32_t[BLOCK_SIZE])
        n_active: cython.Py_ssize_t = 0
        node_index: int32_t
        probe: int32_t
        i: cython.Py_ssize_t
        for i in range(count):
            probes[i] = probe = branches[_get_branch_index(ids + i)] + ids[i + 1]
            prefetch(table + probe)
        for i in range(count):
            node_index = _mask_probe(probes[i], table[probes[i]].parent == -2 - _get_branch_index(ids + i))
            matches.node_indices[0][i], matches.node_indices[1][i] = ids[i], node_index
            probes[i] = probe = table[node_index].base + ids[i + 2]
            prefetch(table + probe)
        for i in range(count):
            matches.node_indices[2][i] = node_index = _mask_probe(
                probes[i], table[probes[i]].parent == matches.node_indices[1][i]
            )
            prefetch(table + table[node_index].base + ids[i + 3])
            matches.active_starts[n_active] = i
            n_active += table[node_index].base != 0
        matches.n_active = n_active

    def match_long(
        self, ids: cython.pointer[cython.const[uint16_t]], matches: cython.pointer[NgramMatches]
    ) -> cython.void:
        """Add the n-grams of `ids` that are longer than MAX_DENSE_LENGTH to `matches`.

        Work done between `match_dense` and this call hides the latency of its last prefetches.
        """
        table: cython.pointer[cython.const[Node]] = self.table
        k: cython.Py_ssize_t
        matches.n_long = 0
        for k in range(matches.n_active):
            i: cython.Py_ssize_t = matches.active_starts[k]
            node_index: int32_t = matches.node_indices[MAX_DENSE_LENGTH - 1][i]
            length: cython.Py_ssize_t = MAX_DENSE_LENGTH
            while table[node_index].base and length < MAX_NGRAM_LENGTH:
                probe: int32_t = table[node_index].base + ids[i + length]
                if table[probe].parent != node_index:
                    break
                node_index, length = probe, length + 1
                row: cython.pointer[int32_t] = matches.long_matches[matches.n_long]
                row[0], row[1], row[2] = i, length, node_index
                matches.n_long += 1

    def find_matches(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the start, length and node index of every n-gram in `ids`, sorted by start."""
        padded = cython.declare(cython.const[uint16_t][::1], np.pad(ids, (0, MAX_NGRAM_LENGTH)))
        matches = cython.declare(NgramMatches)
        grid = np.zeros((BLOCK_SIZE, MAX_NGRAM_LENGTH), dtype=np.int32)
        grid_view: int32_t[:, ::1] = grid
        parts: list = [(np.zeros(0, np.int32), np.zeros(0, np.uint8), np.zeros(0, np.int32))]
        block_start: cython.Py_ssize_t
        i: cython.Py_ssize_t
        length: cython.Py_ssize_t
        for block_start in range(0, len(ids), BLOCK_SIZE):
            count: cython.int = min(BLOCK_SIZE, len(ids) - block_start)
            self.match_dense(cython.address(padded[block_start]), count, cython.address(matches))
            self.match_long(cython.address(padded[block_start]), cython.address(matches))
            grid[:] = 0
            for i in range(count):
                for length in range(MAX_DENSE_LENGTH):
                    grid_view[i, length] = matches.node_indices[length][i]
            for i in range(matches.n_long):
                grid_view[matches.long_matches[i][0], matches.long_matches[i][1] - 1] = matches.long_matches[
                    i
                ][2]
            starts, length_indices = np.nonzero(grid)
            parts.append(
                (
                    (block_start + starts).astype(np.int32),
                    (length_indices + 1).astype(np.uint8),
                    grid[starts, length_indices],
                )
            )
        starts, lengths, node_indices = map(np.concatenate, zip(*parts, strict=True))
        return starts, lengths, node_indices

    def get_positional_weights(self) -> np.ndarray:
        """Return a writable view of the nodes' weights: (n_nodes, N_POSITIONS)."""
        return self.nodes.view(np.int8)[:, 8:]

    def find_ngram(self, row: object) -> int:
        """Return the node index of the unpadded ids in `row`, or 0."""
        ids = cython.declare(cython.const[uint16_t][::1], row)
        return self.find_node(cython.address(ids[0]), len(ids)) if len(ids) else 0

    def find_ngrams(self, rows: np.ndarray) -> np.ndarray:
        """Return the node index, or 0, of each of the `rows`: (n_rows, MAX_NGRAM_LENGTH) -> (n_rows,)."""
        ids = cython.declare(cython.const[uint16_t][:, ::1], rows)
        lengths: cython.Py_ssize_t[::1] = np.count_nonzero(rows, axis=1)
        node_indices: int32_t[::1] = np.empty(len(rows), dtype=np.int32)
        i: cython.Py_ssize_t
        for i in range(len(rows)):
            node_indices[i] = self.find_node(cython.address(ids[i, 0]), lengths[i])
        return np.asarray(node_indices)

    def decode_ngrams(self) -> np.ndarray:
        """Return the ids of each node's n-gram: (n_nodes, MAX_NGRAM_LENGTH). An unused node has zeros."""
        rows = np.zeros((len(self), MAX_NGRAM_LENGTH), dtype=np.uint16)
        rows[: self.n_ids, 0] = np.arange(self.n_ids)
        # Clip the parents: inference does not index by them, so loading does not validate them.
        is_at_depth = self.nodes[:, 1] < _NO_PARENT
        branches = np.minimum(-2 - self.nodes[is_at_depth, 1], len(self.branch_bases) - 1)
        rows[is_at_depth, 0], rows[is_at_depth, 1] = (
            branches // N_BRANCHES,
            np.flatnonzero(is_at_depth) - self.branch_bases[branches],
        )
        parents = np.clip(self.nodes[:, 1], 0, len(self) - 1)
        for length in range(2, MAX_NGRAM_LENGTH):
            is_at_depth = is_at_depth[parents]
            node_indices = np.flatnonzero(is_at_depth)
            rows[node_indices] = rows[parents[node_indices]]
            rows[node_indices, length] = node_indices - self.nodes[parents[node_indices], 0]
        return np.minimum(rows, self.n_ids - 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _get_branch_index(bigram: cython.pointer[cython.const[uint16_t]]) -> int32_t:
    return bigram[0] * N_BRANCHES + (bigram[1] & (N_BRANCHES - 1))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mask_probe(probe: int32_t, hit: int32_t) -> int32_t:
    return probe & -hit


def build_trie(rows: np.ndarray, n_ids: int) -> Trie:
    """Build a trie of the n-grams in `rows`, their prefixes, and the unigrams of all `n_ids` ids."""
    empty_node = np.array([0, _NO_PARENT, 0, 0], np.int32)
    nodes = np.tile(empty_node, (n_ids, 1))
    branch_bases = np.zeros(n_ids * N_BRANCHES, dtype=np.int32)
    active_indices = np.flatnonzero(rows[:, 0])
    parents = rows[active_indices, 0].astype(np.int64) * N_BRANCHES + rows[active_indices, 1] % N_BRANCHES
    for depth in range(1, MAX_NGRAM_LENGTH):
        is_longer = rows[active_indices, depth] != 0
        active_indices = active_indices[is_longer]
        edges, edge_indices = np.unique(
            parents[is_longer] << 16 | rows[active_indices, depth], return_inverse=True
        )
        unique_parents, group_starts, group_sizes = np.unique(
            edges >> 16, return_index=True, return_counts=True
        )
        is_occupied = nodes[:, 1] != _NO_PARENT
        is_occupied[:n_ids] = True
        ids = (edges & 0xFFFF).astype(np.int32)
        bases = _assign_bases(is_occupied, ids, group_starts, group_sizes, n_ids)
        nodes = np.vstack(
            [nodes, np.tile(empty_node, (max(bases.max(initial=0) + n_ids - len(nodes), 0), 1))]
        )
        children = np.repeat(bases, group_sizes) + ids
        if depth == 1:
            branch_bases[unique_parents], nodes[children, 1] = bases, -2 - (edges >> 16)
        else:
            nodes[unique_parents, 0], nodes[children, 1] = bases, edges >> 16
        parents = children[edge_indices]
    return Trie(nodes, branch_bases)


def _assign_bases(
    is_occupied: np.ndarray,
    child_ids: np.ndarray,
    group_starts: np.ndarray,
    group_sizes: np.ndarray,
    n_ids: cython.Py_ssize_t,
) -> np.ndarray:
    """Return for each sibling group a base at which all its nodes are free. Assign large groups first.

    Group i is `child_ids[group_starts[i] : group_starts[i] + group_sizes[i]]`. `is_occupied` marks the nodes
    that are already in use.
    """
    ids: int32_t[::1] = child_ids
    bases = np.zeros(len(group_starts), dtype=np.int64)
    bits = np.packbits(np.pad(is_occupied, (0, 2 * n_ids + 256)), bitorder="little")
    occupied_bits: uint8_t[::1] = bits
    base: cython.Py_ssize_t = 0
    previous_size: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    for group in np.argsort(-group_sizes, kind="stable").tolist():
        first: cython.Py_ssize_t = group_starts[group]
        size: cython.Py_ssize_t = group_sizes[group]
        # A base that one group rejected rarely fits the next group of that size, so rewind only a little.
        base = max(base - 512, 8) // 8 * 8 if size == previous_size else 8  # a base of 0 marks a leaf
        previous_size = size
        while True:
            if base + n_ids + 128 > 8 * occupied_bits.shape[0]:
                occupied_bits = bits = np.pad(bits, (0, len(bits)))
            candidate_bits: uint64_t = ~cython.cast(uint64_t, 0) >> 8  # bit k: base + k is still a candidate
            for i in range(first, first + size):
                window: uint64_t = 0
                memcpy(cython.address(window), cython.address(occupied_bits[(base + ids[i]) >> 3]), 8)
                candidate_bits &= ~(window >> (ids[i] & 7))
                if not candidate_bits:
                    break
            if candidate_bits:
                break
            base += 56
        while not candidate_bits & 1:
            candidate_bits >>= 1
            base += 1
        for i in range(first, first + size):
            occupied_bits[(base + ids[i]) >> 3] |= 1 << ((base + ids[i]) & 7)
        bases[group] = base
    return bases
