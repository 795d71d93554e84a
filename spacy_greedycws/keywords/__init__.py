"""Keyword extraction by TF-IDF or TextRank."""

from .idf import read_idf
from .ranking import Keyword, Method, rank_keywords

__all__ = ["Keyword", "Method", "rank_keywords", "read_idf"]
