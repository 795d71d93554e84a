"""File I/O, locks and platform support."""
