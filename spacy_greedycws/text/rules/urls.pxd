from ..buffer cimport TextBuffer

cdef void merge_urls(TextBuffer buffer) noexcept nogil
cdef void merge_extended_urls(TextBuffer buffer) noexcept nogil
