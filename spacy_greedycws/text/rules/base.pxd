from ..buffer cimport TextBuffer

cdef unsigned int apply_rules(TextBuffer buffer) noexcept nogil

# These require `apply_rules` to have run. `i` is a gap index in the first two and a character index in the
# last.
cdef bint is_inside_grapheme(TextBuffer buffer, Py_ssize_t i) noexcept nogil
cdef bint is_inside_latin_word(TextBuffer buffer, Py_ssize_t i) noexcept nogil
cdef bint is_space(TextBuffer buffer, Py_ssize_t i) noexcept nogil
