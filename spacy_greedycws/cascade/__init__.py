"""The default engine: a linear boundary model, followed by a beam search with a neural scorer."""
