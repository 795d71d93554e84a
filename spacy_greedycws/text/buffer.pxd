from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t

cdef extern from *:
    # Load `address` into the CPU cache. An invalid address is harmless.
    void prefetch "__builtin_prefetch" (const void* address) noexcept nogil

# Code compares these by order: `<= BOUNDARY` ends a word in the output, and `>= INSIDE_PRETOKEN` continues a
# pretoken. UNKNOWN is 0, so zeroed memory is undecided.
cpdef enum GapState:
    UNKNOWN  # no stage has decided the gap
    BOUNDARY
    NO_BOUNDARY  # set by a user entry or a model
    INSIDE_PRETOKEN  # inside a pretoken, such as a URL, that a user entry may split
    UNBREAKABLE  # inside a grapheme, a Latin word or a number

cpdef enum:
    LOGIT_SCALE = 16    # logits are integers, in sixteenths
    PADDING = 16        # `ids` can be read this far past either end, and holds PADDING_ID there
    PADDING_ID = 0  # the id of whitespace and of the ends of the text

cdef class ByteBuffer:
    cdef object array
    cdef void* data
    cdef size_t size
    cdef void* reserve(self, size_t size) except NULL nogil
    cdef int reallocate(self, size_t size) except -1 with gil

cdef class TextBuffer:
    cdef ByteBuffer arrays
    cdef Py_ssize_t capacity

    # Indexed by character. gaps[i] is the gap before character i, so there are length + 1 of them.
    cdef Py_ssize_t length
    cdef uint32_t* chars
    cdef uint8_t* gaps
    cdef int8_t* bias       # added by hints to each gap's logit; valid only if `has_bias`
    cdef bint has_bias

    cdef ByteBuffer mixed_word_spans  # MixedWordSpan candidates, valid until the model has run
    cdef Py_ssize_t n_mixed_word_spans

    # Indexed by pretoken: a character, or a run whose inner gaps are INSIDE_PRETOKEN or UNBREAKABLE.
    cdef Py_ssize_t n_pretokens
    cdef uint16_t* ids
    cdef int32_t* offsets   # the character offset of each pretoken, then `length`
    cdef uint8_t* pretoken_gaps  # UNKNOWN, BOUNDARY or NO_BOUNDARY
    cdef int16_t* logits    # positive for a boundary; padded like `ids`

    # The result: word i is chars[word_bounds[i]:word_bounds[i + 1]].
    # `find_words` overwrites it last, so an engine may use its 4 * (length + 1) bytes as temporary storage
    # before that. The morpheme decoder does.
    cdef Py_ssize_t n_words
    cdef int32_t* word_bounds

    # Temporary storage: its contents do not survive the next stage. After the last stage, core/spans.py
    # returns its result here, which is valid until the buffer is released or reused.
    cdef ByteBuffer scratch
    cdef ByteBuffer vector_cache  # owned by the scorer; persists across texts

    cdef int resize(self, Py_ssize_t length) except -1 nogil
    cdef int load_characters(self, int char_size, const void* data, Py_ssize_t length) except -1 nogil
    cdef int load_text(self, text) except -1
    cdef void find_words(self) noexcept nogil

cdef int validate_text(text) except -1
