"""Adapt a model to raw text: the teacher labels a sample, and the model is fine-tuned on the pseudo-labels.

`sampling` does not need the `teacher` extra, so that invalid input is rejected before the slow imports.
"""
