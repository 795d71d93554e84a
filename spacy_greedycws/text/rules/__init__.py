"""Rules that decide gaps without a model: graphemes, URLs, signs and mixed-script words."""
