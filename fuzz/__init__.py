"""Atheris targets. docs/contributing.md says how to run them against checked extensions."""
