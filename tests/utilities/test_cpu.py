"""The builds of the hot extensions for wider SIMD instructions."""

import os
import pickle
import subprocess
import sys
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

import spacy_greedycws
from spacy_greedycws.util.cpu import list_supported_variants

PACKAGE = Path(spacy_greedycws.__file__).parent
# Random characters give many near-tied scores, which expose any difference in rounding.
SEGMENT_SCRIPT = """
import pickle, random, sys
from spacy_greedycws import Segmenter
from spacy_greedycws.core.predictor import Stage
model = Segmenter.load().model
common = [*map(chr, model.alphabet.characters[:600]), *"12ab "]
text = "".join(random.Random(0).choices(common, k=30_000))
cuts = [Segmenter(model.with_settings(threshold=threshold)).cut(text) for threshold in (0, 1, 1000)]
logits = Segmenter(model).predictor.predict_pretokens(text, Stage.BOUNDARY_MODEL)[3][1:-1].tolist()
files = {getattr(module, "__file__", None) for module in sys.modules.values()}
pickle.dump((cuts, logits, files), sys.stdout.buffer)
"""


def run_python(code, **settings):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | settings, capture_output=True)


@cache
def segment_with_variant(variant):
    result = run_python(SEGMENT_SCRIPT, GREEDYCWS_CPU=variant)
    assert result.returncode == 0, result.stderr.decode()
    return pickle.loads(result.stdout)


@pytest.mark.parametrize("variant", list_supported_variants()[1:])
def test_variant_is_imported_and_matches_baseline(variant):
    built = set(map(str, PACKAGE.rglob(f"{variant}/*{EXTENSION_SUFFIXES[0]}")))
    *results, files = segment_with_variant(variant)
    *expected, baseline_files = segment_with_variant("baseline")
    assert built and built <= files and not built & baseline_files
    assert results == expected


def test_variant_defaults_to_widest():
    result = run_python("from spacy_greedycws.util.cpu import VARIANT; print(VARIANT)", GREEDYCWS_CPU="")
    assert result.stdout.decode().strip() == list_supported_variants()[-1]


def test_unsupported_variant_raises_import_error():
    result = run_python("import spacy_greedycws as g; g.Segmenter.load()", GREEDYCWS_CPU="avx1024")
    assert b"this CPU can run only: baseline" in result.stderr
