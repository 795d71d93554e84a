"""Benchmarks of speed, accuracy and memory. Run each from the repository root with `python -m`."""
