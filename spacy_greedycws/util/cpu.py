"""Select the build of the hot extensions for this CPU. All builds give the same segmentation.

On x86-64, setup.py also compiles some extensions for wider SIMD instructions, into a subdirectory named after
the variant. A package with such extensions calls `prefer_variant` to import from there first.
"""

import os

import numpy as np

_ENVIRONMENT_VARIABLE = "GREEDYCWS_CPU"
# In ascending SIMD width, each with NumPy's feature names from version 2.4 and before it.
_FEATURES = {"avx2": {"X86_V3", "AVX2"}, "avx512": {"X86_V4", "AVX512_SKX"}}


def list_supported_variants() -> list[str]:
    """Return the variants that this CPU and its operating system support, in ascending SIMD width."""
    extensions = np.show_config("dicts").get("SIMD Extensions", {})
    features = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    return ["baseline", *(variant for variant, names in _FEATURES.items() if names & features)]


def _select_variant() -> str:
    supported = list_supported_variants()
    variant = os.environ.get(_ENVIRONMENT_VARIABLE) or supported[-1]
    if variant not in supported:
        raise ImportError(
            f"{_ENVIRONMENT_VARIABLE} is {variant!r}, but this CPU can run only: {', '.join(supported)}."
        )
    return variant


VARIANT = _select_variant()


def prefer_variant(package_path: list[str]) -> None:
    """Prepend the selected variant's directory to `package_path`, a package's `__path__`."""
    if VARIANT != "baseline":
        package_path.insert(0, os.path.join(package_path[0], VARIANT))
