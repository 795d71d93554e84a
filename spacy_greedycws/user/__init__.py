"""The user dictionary: words, splits, patterns and the files that list them."""

from .word_lists import read_word_list

__all__ = ["read_word_list"]
