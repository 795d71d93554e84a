"""Baseline segmenters that install with their model. Each runs with its default settings."""

from collections.abc import Callable
from contextlib import redirect_stdout
from enum import StrEnum
from importlib import import_module
from importlib.util import find_spec
from io import StringIO

from spacy_greedycws import Segmenter

type CutFunction = Callable[[str], list[str]]
OUR_NAME = "greedycws"
SLOW_BASELINES = {"pkuseg (zh_core_web_sm)", "THULAC", "SnowNLP"}  # timed on a tenth of the lines


def _load_pkuseg() -> CutFunction:
    import spacy

    nlp = spacy.load("zh_core_web_sm", exclude=["tok2vec", "tagger", "parser", "ner"])
    return nlp.tokenizer.pkuseg_seg.cut


def _load_thulac() -> CutFunction:
    with redirect_stdout(StringIO()):
        segmenter = import_module("thulac").thulac(seg_only=True)
    return lambda text: [word for word, _ in segmenter.cut(text)]


# The display name, the required module, and a loader of the segmentation function.
_BASELINES: list[tuple[str, str, Callable[[], CutFunction]]] = [
    ("rjieba", "rjieba", lambda: import_module("rjieba").cut),
    ("jieba", "jieba", lambda: import_module("jieba").lcut),
    ("jieba-next", "jieba_next", lambda: import_module("jieba_next").lcut),
    ("jieba-fast-dat", "jieba_fast_dat", lambda: import_module("jieba_fast_dat").lcut),
    ("cutword", "cutword", lambda: import_module("cutword").Cutter().cutword),
    ("pkuseg (zh_core_web_sm)", "zh_core_web_sm", _load_pkuseg),
    ("THULAC", "thulac", _load_thulac),
    ("SnowNLP", "snownlp", lambda: import_module("snownlp.seg").seg),
]


def list_installed() -> list[str]:
    return [name for name, module, _ in _BASELINES if find_spec(module)]


BaselineName = StrEnum("BaselineName", {name: name for name in list_installed()})


def load_cut_function(name: str, model: str) -> CutFunction:
    """Load the segmenter `name`. `model` applies only to ours."""
    if name == OUR_NAME:
        return Segmenter.load(model).cut
    return next(loader for baseline, _, loader in _BASELINES if baseline == name)()
