"""Build a `Doc` through spaCy's Cython API if it is compatible, or else through the constructor."""
