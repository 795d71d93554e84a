from libc.stdint cimport uint32_t

from ..buffer cimport TextBuffer

cdef void merge_minus_signs(TextBuffer buffer) noexcept nogil
cdef void join_percent_signs(TextBuffer buffer) noexcept nogil
cdef void merge_sharp_signs(TextBuffer buffer) noexcept nogil

cdef inline bint is_minus(uint32_t code_point) noexcept nogil:
    return (code_point == 0x2D) | (code_point == 0x2212) | (code_point == 0xFF0D)
