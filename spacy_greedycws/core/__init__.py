"""Inference that every engine and interface shares. Read predictor.py first."""
