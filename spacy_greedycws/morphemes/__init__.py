"""The morpheme CRF of Wang and Fu (2012), and the decomposition of words into morphemes."""
