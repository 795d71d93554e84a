from .predictor cimport Predictor

cdef list filter_words(list words, bint whitespace, stop_words)
cdef list get_search_tokens(Predictor predictor, text, bint whitespace, stop_words)
