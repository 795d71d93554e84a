from ..text.buffer cimport TextBuffer
from ..user.matcher cimport Matcher
from ..user.wordset cimport BLOCK, SCAN_DEPTH
from .engine cimport Engine

cdef enum:
    N_GAPS = BLOCK + SCAN_DEPTH + 1  # the number of gaps that the scan of one block reads

cdef int apply_preferred_words(TextBuffer buffer, Engine engine, Matcher matcher, bint force_all) except -1 nogil
cdef int split_forbidden_words(TextBuffer buffer, Engine engine, Matcher matcher) except -1 nogil
cdef int is_known_word(TextBuffer buffer, Engine engine, Matcher matcher, Py_ssize_t first, Py_ssize_t last) except -1 nogil
