"""Compile the extensions and copy `configs/` into the package. All metadata is in setup.cfg."""

import os
import runpy
import shutil
import sys
import sysconfig
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

if sys.byteorder != "little":
    sys.exit("spacy_greedycws requires a little-endian machine, got a big-endian one.")

extension_check = runpy.run_path("spacy_greedycws/util/extension_check.py")
for path in extension_check["find_changed_sources"]("spacy_greedycws"):
    os.utime(path)  # Cython compares modification times, and a changed file can have an old one
SOURCE_CHECKSUMS = extension_check["compute_checksums"]("spacy_greedycws")

# Set this for fuzzing: memoryviews are then bounds-checked, and AddressSanitizer checks raw pointers.
CHECKED = bool(os.environ.get("GREEDYCWS_CHECKED"))
# Without traps or errno, clamps and roots vectorise. At -O3, GCC unrolls our fixed-width loops before it
# vectorises them, and runs them 3x slower. A fused multiply-add rounds differently, so a CPU that has one
# would segment differently.
FLAGS = [
    "-O2",
    "-ftree-vectorize",
    "-fpeel-loops",
    "-fno-trapping-math",
    "-fno-math-errno",
    "-fno-wrapv",
    "-ffp-contract=off",
    "-g0",
]
# Not linked: the runtime is preloaded, and atheris needs it to be its own.
SANITIZE = ["-fsanitize=address", "-g"] if CHECKED else []
# MSVC fuses nothing unless asked, and has no such built-in.
WINDOWS_FLAGS = ["/D__builtin_prefetch=(void)"]
COMPILE_ARGS = WINDOWS_FLAGS if sys.platform == "win32" else FLAGS + SANITIZE

# A wheel must run on every CPU of its platform, so these extensions are also built for each variant, and
# spacy_greedycws/util/cpu.py selects one. Their package's __init__.py must call its `prefer_variant`.
HOT_EXTENSIONS = {"spacy_greedycws.cascade.scorer.network"}
if sysconfig.get_platform() == "win-amd64":
    VARIANTS = {"avx2": ["/arch:AVX2"], "avx512": ["/arch:AVX512"]}
elif sysconfig.get_platform().endswith("x86_64"):
    VARIANTS = {"avx2": ["-mavx2", "-mbmi", "-mbmi2"]}  # spelt out: -march=x86-64-v3 needs GCC 11
    VARIANTS["avx512"] = [
        *VARIANTS["avx2"],
        *(f"-mavx512{part}" for part in ("f", "bw", "dq", "vl")),
        "-mprefer-vector-width=512",
    ]
else:
    VARIANTS = {}


class BuildWithConfigs(build_py):
    def run(self) -> None:
        super().run()
        self.copy_tree("configs", os.path.join(self.build_lib, "spacy_greedycws", "configs"))


class BuildAndRecord(build_ext):
    def run(self) -> None:
        super().run()
        if self.inplace:  # as for `pip install -e`
            extension_check["record_build"]("spacy_greedycws", SOURCE_CHECKSUMS)


def create_variant_extensions(extension: Extension) -> list[Extension]:
    """Return a build of `extension` for each CPU variant, in a subdirectory of its package."""
    package, _, name = extension.name.rpartition(".")
    source = Path(extension.sources[0])
    builds = []
    for variant, flags in VARIANTS.items():
        directory = source.parent / variant
        if extension.name not in HOT_EXTENSIONS:  # an earlier build would shadow the extension
            for stale_file in directory.glob(f"{name}.*"):
                stale_file.unlink()
            continue
        directory.mkdir(exist_ok=True)
        copy = shutil.copy2(source, directory / source.name)  # object files are named after their source
        builds.append(
            Extension(
                f"{package}.{variant}.{name}",
                [copy.as_posix()],
                extra_compile_args=extension.extra_compile_args + flags,
            )
        )
    return builds


# An extension is a module with a .pxd beside it. util/extension_check.py applies the same test.
extensions = [
    Extension(
        ".".join(declarations.with_suffix("").parts),
        [declarations.with_suffix(".py").as_posix()],
        extra_compile_args=COMPILE_ARGS,
    )
    for declarations in sorted(Path("spacy_greedycws").rglob("*.pxd"))
]
# These extensions cimport spaCy, whose declarations are C++ and name NumPy's arrays.
DOC_BUILDER = "spacy_greedycws/integration/doc_builder"
for extension in extensions:
    if extension.sources[0] in (f"{DOC_BUILDER}/direct.py", f"{DOC_BUILDER}/lexemes.py"):
        extension.language, extension.include_dirs = "c++", [np.get_include()]
        extension.define_macros = [("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION")]
constants = {
    "DECLARATIONS_AT_BUILD": runpy.run_path(f"{DOC_BUILDER}/declarations.py")[
        "compute_declarations_checksum"
    ]()
}
directives = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}
# Cython's support code would be most of each extension's size and build time, so they share one copy.
support = Extension("spacy_greedycws._cython_support", [], extra_compile_args=COMPILE_ARGS)
extensions = cythonize(
    [*extensions, support],
    compiler_directives=directives,
    compile_time_env=constants,
    shared_utility_qualified_name=support.name,
    force=CHECKED,
)
setup(
    ext_modules=[
        *extensions,
        *(build for extension in extensions for build in create_variant_extensions(extension)),
    ],
    cmdclass={"build_ext": BuildAndRecord, "build_py": BuildWithConfigs},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
