import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES

import pytest

from spacy_greedycws.util.extension_check import compute_checksums, record_build, require_extensions


@pytest.fixture
def package(tmp_path):
    (tmp_path / "text").mkdir()
    for suffix in ".py", ".pxd", EXTENSION_SUFFIXES[0]:
        (tmp_path / "text" / f"rules{suffix}").write_text("as built")
    return tmp_path


def test_require_extensions_reports_missing_extension(package):
    (package / "text" / f"rules{EXTENSION_SUFFIXES[0]}").rename(package / "text/rules.cpython-27-other.so")
    with pytest.raises(ImportError, match=r"rules\.py is not compiled.*pip install -e \."):
        require_extensions(str(package))


@pytest.mark.parametrize("name", ["rules.py", "rules.pxd"])
def test_require_extensions_reports_changed_source(package, name):
    directory, source = str(package), package / "text" / name
    record_build(directory, compute_checksums(directory))
    os.utime(source, (2**31, 2**31))  # a later date alone, as after a copy, is no edit
    require_extensions(directory)
    source.write_text("edited")
    with pytest.raises(ImportError, match=rf"{name} has changed since.*build_ext --inplace"):
        require_extensions(directory)
    record_build(directory, compute_checksums(directory))
    require_extensions(directory)


def test_require_extensions_rejects_big_endian_machine(package, monkeypatch):
    require_extensions(str(package))  # with no record of a build, as in an installed wheel
    monkeypatch.setattr(sys, "byteorder", "big")
    with pytest.raises(ImportError, match="little-endian"):
        require_extensions(str(package))
