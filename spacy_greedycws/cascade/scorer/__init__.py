"""The beam search over the UNKNOWN gaps, with the neural scorer of Cai et al. 2017."""

from ...util.cpu import prefer_variant

prefer_variant(__path__)
