"""Training through spaCy: the trainer pipe, configs, the corpus reader and the training run."""
