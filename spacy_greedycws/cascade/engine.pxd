from .boundary_model cimport BoundaryModel
from ..core.engine cimport Engine
from .scorer.search cimport BeamSearch
from ..text.buffer cimport TextBuffer

cdef class CascadeEngine(Engine):
    cdef BoundaryModel boundary_model
    cdef BeamSearch search
    cdef int threshold
    cdef int score_gaps(self, TextBuffer buffer) except -1 nogil
    cdef int decode_gaps(self, TextBuffer buffer) except -1 nogil
    cdef int contains_word(self, TextBuffer buffer, Py_ssize_t first, Py_ssize_t last) except -1 nogil
