from .engine cimport Engine
from ..text.buffer cimport TextBuffer
from .word_cache cimport WordCache
from ..user.matcher cimport Matcher

# In execution order: `last_stage >= stage` tests whether a stage runs.
cpdef enum Stage:
    RULES
    USER_DICTIONARY
    BOUNDARY_MODEL
    BEAM_SEARCH  # excludes the joining of mixed words, which follows the search
    POSTPROCESS
    EXPLAIN  # as POSTPROCESS, but every matching user entry is also recorded in `gaps`

cdef class Predictor:
    cdef readonly Engine engine
    cdef readonly Matcher matcher
    cdef WordCache word_cache
    cdef list buffers

    cdef int predict_boundaries(self, TextBuffer buffer, Stage last_stage) except -1 nogil
    cdef int apply_user_dictionary(self, TextBuffer buffer, Stage last_stage) except -1 nogil
    cdef int run_model(self, TextBuffer buffer, Stage last_stage) except -1 nogil
    cdef int postprocess_words(self, TextBuffer buffer, Stage last_stage) except -1 nogil
    cdef TextBuffer acquire_buffer(self)
    cdef int release_buffer(self, TextBuffer buffer) except -1
    cdef TextBuffer segment_text(self, text)
    cpdef list cut(self, text)
