from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint64_t

cdef enum:
    BLOCK = 128  # the number of words whose CPU cache misses overlap

ctypedef struct Slot:
    uint64_t key
    PyObject* value

cdef class WordCache:
    cdef object memory
    cdef Slot* slots  # NULL until the first use
    cdef list get_words(self, text, const int32_t* bounds, Py_ssize_t n_words)
