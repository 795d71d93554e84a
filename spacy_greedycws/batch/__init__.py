"""Segment many texts at once, as strings or as UTF-8 bytes, on a thread pool."""
