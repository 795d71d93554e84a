"""jieba's interface over a `Segmenter`. To switch, write `from spacy_greedycws import jieba`.

The names of functions and parameters in this package are jieba's.
"""

import logging
from typing import NoReturn

from . import analyse, posseg
from .tokenizer import Tokenizer, dt
from .unsupported import NO_FREQUENCIES_MESSAGE, UnsupportedError

__all__ = [
    "DEFAULT_DICT",
    "DEFAULT_DICT_NAME",
    "Tokenizer",
    "UnsupportedError",
    "add_word",
    "analyse",
    "calc",
    "cut",
    "cut_for_search",
    "default_logger",
    "del_word",
    "disable_parallel",
    "dt",
    "enable_paddle",
    "enable_parallel",
    "get_DAG",
    "get_FREQ",
    "get_dict_file",
    "initialize",
    "lcut",
    "lcut_for_search",
    "load_userdict",
    "posseg",
    "setLogLevel",
    "set_dictionary",
    "suggest_freq",
    "tokenize",
]

__version__ = "0.42.1"  # the release of jieba whose interface this is
DEFAULT_DICT = None
DEFAULT_DICT_NAME = "dict.txt"  # Sphinx loads this from the package directory if it exists; it does not
default_logger = logging.getLogger(__name__)

cut = dt.cut
lcut = dt.lcut
cut_for_search = dt.cut_for_search
lcut_for_search = dt.lcut_for_search
tokenize = dt.tokenize
add_word = dt.add_word
del_word = dt.del_word
suggest_freq = dt.suggest_freq
load_userdict = dt.load_userdict
set_dictionary = dt.set_dictionary
initialize = dt.initialize
calc = dt.calc
get_DAG = dt.get_DAG
get_dict_file = dt.get_dict_file


def get_FREQ(k: str, d: int | None = None) -> NoReturn:
    raise UnsupportedError(NO_FREQUENCIES_MESSAGE)


def setLogLevel(log_level: int | str) -> None:
    """Set the logger's `log_level`. Programs call this to silence jieba; this package logs nothing."""
    default_logger.setLevel(log_level)


def enable_parallel(processnum: int | None = None) -> None:
    """Do nothing: one core is faster than jieba's pool. For parallelism, use `Segmenter.cut_batch`."""


def disable_parallel() -> None:
    """Do nothing, since no pool was started."""


def enable_paddle() -> None:
    """Do nothing, since segmentation always uses a trained model."""
