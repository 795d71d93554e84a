"""Find the words of a raw text that a model segments incorrectly or does not have in its lexicon."""

from .ranking import NewWord, find_new_words

__all__ = ["NewWord", "find_new_words"]
