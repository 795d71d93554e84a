"""The lexicon of a cascade: its words, and the n-grams of its boundary model."""
