"""Run each fuzz target on a few seeded inputs, to detect targets that an API change has broken."""

import random
from importlib import import_module

import pytest

pytest.importorskip("atheris")


@pytest.mark.parametrize("target", ["extensions", "models", "readers"])
def test_fuzz_target_passes_seeded_inputs(target):
    test_one_input = import_module(f"fuzz.{target}").test_one_input
    for seed in range(30):
        test_one_input(random.Random(seed).randbytes(600))
