"""`python -m fuzz TARGET [libFuzzer's options]`"""

import sys
from importlib import import_module

import atheris

if sys.argv[1:2] not in (["models"], ["extensions"], ["readers"]):
    sys.exit(f"TARGET must be models, extensions or readers, got {sys.argv[1:2]}.")
with atheris.instrument_imports(include=["fuzz", "spacy_greedycws"]):
    target = import_module(f"fuzz.{sys.argv.pop(1)}").test_one_input
# Extensions report no coverage, so libFuzzer would not increase the input length by itself.
atheris.Setup([sys.argv[0], "-len_control=0", "-timeout=20", *sys.argv[1:]], target)
atheris.Fuzz()
