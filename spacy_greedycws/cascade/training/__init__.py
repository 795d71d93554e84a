"""Training of the cascade. Inference imports nothing from this package."""
