"""Stage 1 of a segmentation: the text buffer, character types, pretokens and rules."""
