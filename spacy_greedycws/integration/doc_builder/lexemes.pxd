from spacy.structs cimport LexemeC
from spacy.vocab cimport Vocab

# How an attribute is computed. Each member is named after the spaCy getter that it replaces.
cpdef enum Rule:
    CALL
    LOWER
    PREFIX
    SUFFIX
    WORD_SHAPE
    IS_ALPHA
    IS_ASCII    # from here to IS_UPPER, each is false for a word of Han characters
    IS_DIGIT
    IS_LOWER
    IS_SPACE
    IS_TITLE
    IS_UPPER
    IS_STOP
    GET_LANG
    LOOKUP      # tables, such as that of norms, before another getter
    # These call the getter, unless the characters of the word show that it would return False.
    IF_NO_LETTER
    IF_NUMERIC
    IF_AT_SIGN
    IF_DOT_OR_COLON

ctypedef struct CharacterFlags:
    bint is_all_han
    bint has_letter     # or an ASCII digit
    bint has_numeral
    bint has_at_sign
    bint has_dot_or_colon

cdef class AttributeGetter:
    cdef int attr
    cdef Rule rule
    cdef object argument
    cdef AttributeGetter fallback
    cdef object compute_value(self, str word, CharacterFlags flags)

cdef class LexemeFactory:
    cdef object getters
    cdef list attribute_getters
    cdef const LexemeC* get_lexeme(self, Vocab vocab, str word) except NULL
