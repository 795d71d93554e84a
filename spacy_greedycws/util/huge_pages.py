"""Allocate randomly accessed tables on huge pages, to reduce TLB misses."""

import numpy as np

_HUGE_PAGE_SIZE = 1 << 21
_MIN_SIZE = 1 << 20  # bytes; a huge page counts in full towards resident memory


def allocate_huge_page_zeros(size: int) -> np.ndarray:
    """Return `size` zero bytes. On Linux, NumPy requests huge pages for the aligned part of 4 MiB or more."""
    if size < _MIN_SIZE:
        return np.zeros(size, dtype=np.uint8)
    block = np.zeros(size + 3 * _HUGE_PAGE_SIZE, dtype=np.uint8)  # untouched pages are not resident
    start = _HUGE_PAGE_SIZE + -block.ctypes.data % _HUGE_PAGE_SIZE
    return block[start : start + size]
