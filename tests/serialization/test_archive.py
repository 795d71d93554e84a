"""Saved models: corrupt files are rejected, old formats load, and saving is atomic."""

import io
import os
import signal
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest

import spacy_greedycws
from spacy_greedycws import ModelError, Segmenter
from spacy_greedycws.cli import run_command
from spacy_greedycws.core.model import model_from_data
from spacy_greedycws.serialization import archive
from tests.util import FIXTURES

V1_FIXTURES = FIXTURES / "v1"
CASCADE = V1_FIXTURES / "cascade"
SAVED = (CASCADE / archive.MODEL_FILE_NAME).read_bytes()
TEXT = "科学家一直在研究生命的起源。"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits and locales")


def unpack_archive(data=SAVED):
    return archive.read_archive(io.BytesIO(data))


def pack_archive(header, arrays):
    archive.write_archive(file := io.BytesIO(), header, arrays)
    return file.getvalue()


def append_member(name, content, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(SAVED), "a", compression) as zip_file:
        zip_file.writestr(name, content)
    return file.getvalue()


def run_python(code, *arguments, **environment):
    package_parent = str(Path(spacy_greedycws.__file__).parent.parent)
    return subprocess.run(
        [sys.executable, "-B", "-c", code, *arguments],
        env={**os.environ, "PYTHONPATH": package_parent, **environment},
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.parametrize(
    "expected",
    [
        "科学家|一直|在|研究|生命|的|起源|。",
        "她|是|北京|一|所|大学|的|研究生|。",
        "他|在|Tiny Lamp|读|青岚记",
        "春节|是|传统|节|日",
        "雾港|的|QX-12型|相机|卖|3.5|元",
    ],
)
def test_format_1_cascade_segmentation_is_unchanged(expected):
    assert Segmenter.load(CASCADE).cut(expected.replace("|", "")) == expected.split("|")


@pytest.mark.parametrize(
    "expected",
    [
        "科学家|一直|在|研究|生命|的|起源|。",
        "他|在|Tiny Lamp|读|青岚记",
        "春节|是|传统|节|日",
        "雾港|的|QX-12型|相机",
        "气温|是|-5度",
    ],
)
def test_format_2_cascade_segmentation_is_unchanged(expected):
    segmenter = Segmenter.load(V1_FIXTURES.with_name("v2") / "cascade")
    assert segmenter.cut(expected.replace("|", "")) == expected.split("|")


def test_format_2_morpheme_model_matches_format_1():
    old, new = (Segmenter.load(V1_FIXTURES.with_name(version) / "morphemes") for version in ("v1", "v2"))
    assert new.cut(TEXT) == old.cut(TEXT) != list(TEXT)


def test_format_1_cascade_can_be_fine_tuned(tmp_path):
    corpus, output = tmp_path / "corpus.txt", tmp_path / "model"
    corpus.write_text("我们 喜欢 蓝莓星球 。\n蓝莓星球 很 远 。\n" * 10, "utf-8")
    options = ["--base", str(CASCADE), "--output", str(output), "--no-refit", "--training.max_epochs=2"]
    assert run_command(["train", str(corpus), *options]) == 0
    trained = Segmenter.load(output)
    assert not Segmenter.load(CASCADE).model.contains_word("蓝莓星球")
    assert trained.model.contains_word("蓝莓星球") and trained.model.contains_word("科学家")
    assert trained.cut("青岚记研究蓝莓星球") == ["青岚记", "研究", "蓝莓星球"]


@pytest.mark.parametrize("length", [0, 3, 100, len(SAVED) // 2, len(SAVED) - 1])
def test_load_rejects_truncated_file(tmp_path, length):
    (tmp_path / archive.MODEL_FILE_NAME).write_bytes(SAVED[:length])
    with pytest.raises(ModelError, match=r"segmenter\.npz is not a usable model.*Copy or train it again"):
        Segmenter.load(tmp_path)


def test_load_rejects_or_ignores_altered_byte():
    original = Segmenter.from_bytes(SAVED).to_bytes()
    rejection_count = 0
    for offset in [*range(50, len(SAVED), 1999), *range(len(SAVED) - 2500, len(SAVED), 37)]:
        altered = bytearray(SAVED)
        altered[offset] ^= 0x10
        try:
            assert Segmenter.from_bytes(altered).to_bytes() == original
        except ModelError:
            rejection_count += 1
    assert rejection_count > 80


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, r"format, 3, is newer than 2\. Upgrade spacy_greedycws\.$"),
        ({"format": 0}, "format must be between 1 and 2, got 0"),
        ({"model": {"engine": "os.system"}}, "engine must be one of .*, got 'os.system'"),
        ({"model": {}}, "'engine' is missing"),
    ],
)
def test_load_rejects_invalid_header(change, message):
    header, arrays = unpack_archive()
    with pytest.raises(ModelError, match=message):
        Segmenter.from_bytes(pack_archive(header | change, arrays))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("beam", value) for value in (0, 129, 1.5, None)],
        *[("history", value) for value in (-1, 65, "1")],
        *[("threshold", value) for value in (-1, np.nan, [])],
        ("long_words", "false"),
    ],
)
def test_load_rejects_invalid_setting(name, value):
    header, arrays = unpack_archive()
    header["model"]["settings"][name] = value
    with pytest.raises(ModelError, match=f"usable model: .*{name}"):
        Segmenter.from_bytes(pack_archive(header, arrays))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("characters", lambda a: a[1:], "'branches' must have dtype int32 and shape"),
        ("characters", lambda a: a + 0x110000, "code points must be at most 0x10ffff"),
        ("contexts", lambda a: a.astype(">i2"), "'contexts' must have dtype int16"),
        ("contexts", None, "'contexts' is missing"),
        ("lexicon/nodes", lambda a: a + 1, "out of bounds"),
        ("lexicon/branches", lambda a: a - 1, "out of bounds"),
        ("lexicon/word_ids", lambda a: a + 1, "word ids must be"),
        ("scorer/words.E", lambda a: np.tile(a, (9, 1)), "word table must have at most"),
        ("scorer/lstm.W", lambda a: np.full_like(a, np.nan), "not finite"),
        ("scorer/gate4.W", None, "must have 19 weight arrays"),
    ],
)
def test_load_rejects_mismatched_arrays(name, change, message):
    header, arrays = unpack_archive()
    array = arrays.pop(f"model/{name}")
    with pytest.raises(ModelError, match=message):
        Segmenter.from_bytes(
            pack_archive(header, arrays | ({f"model/{name}": change(array)} if change else {}))
        )


def test_cut_preserves_text_when_scores_overflow():
    header, arrays = unpack_archive()
    header["model"]["boundary"] = False
    header["model"]["settings"]["beam"] = 4
    for name, array in arrays.items():
        if "scorer" in name:
            arrays[name] = np.sign(array) * np.float32(3e38)
    text = TEXT[:-1] * 20
    assert "".join(Segmenter.from_bytes(pack_archive(header, arrays)).cut(text)) == text


@pytest.mark.parametrize(("descr", "shape"), [("<f4", (2**28,)), ("<U0", (2**60,)), ("|O", (1,))])
def test_load_rejects_oversized_array_header(descr, shape):
    declared = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(member := io.BytesIO(), declared)
    data = append_member("extra.npy", member.getvalue() + bytes(np.dtype(descr).itemsize))
    tracemalloc.start()
    try:
        with pytest.raises(ModelError, match=r"extra\.npy does not contain the numeric array"):
            Segmenter.from_bytes(data)
        assert tracemalloc.get_traced_memory()[1] < 10 * len(data)
    finally:
        tracemalloc.stop()


def test_load_rejects_compressed_and_overlapping_members():
    with pytest.raises(ModelError, match="compressed"):
        Segmenter.from_bytes(append_member("extra.npy", bytes(10**6), zipfile.ZIP_DEFLATED))
    with zipfile.ZipFile(file := io.BytesIO(SAVED), "a") as zip_file:
        zip_file.filelist += [zip_file.getinfo("model/contexts.npy")] * 100
        zip_file.comment = b"makes zipfile write its directory again"
    with pytest.raises(ModelError, match="add up to more than the file"):
        Segmenter.from_bytes(file.getvalue())


def test_load_limits_model_nesting_depth():
    header, arrays = unpack_archive((V1_FIXTURES / "morphemes" / archive.MODEL_FILE_NAME).read_bytes())
    top, own = header["model"] | {"base": None}, archive.unnest_arrays("model", arrays)
    header, arrays = top, own
    for _ in range(8):
        assert model_from_data(header, arrays)
        header, arrays = top | {"base": header}, own | archive.nest_arrays("base", arrays)
    with pytest.raises(ModelError, match="at most 8 morpheme models"):
        model_from_data(header, arrays)


def test_load_rejects_patterns_when_disallowed():
    with pytest.raises(ModelError, match="contains regular expressions"):
        Segmenter.load(CASCADE, allow_patterns=False)
    segmenter = Segmenter.load(CASCADE)
    segmenter.remove_patterns([r"QX-\d+型"])
    assert Segmenter.from_bytes(segmenter.to_bytes(), allow_patterns=False).cut("青岚记") == ["青岚记"]


@posix_only
@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "kill"])
def test_interrupted_save_preserves_previous_model(tmp_path, handler):
    """Past a limit on file size, a write fails as on a full disk, or its signal ends the process at once."""
    (tmp_path / archive.MODEL_FILE_NAME).write_bytes(SAVED)
    code = f"""
import resource, signal, sys
from spacy_greedycws import Segmenter
signal.signal(signal.SIGXFSZ, signal.{handler})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
Segmenter.load().save(sys.argv[1])
"""
    result = run_python(code, tmp_path)
    if handler == "SIG_DFL":
        assert result.returncode == -signal.SIGXFSZ
    else:
        assert "File too large" in result.stderr
        assert os.listdir(tmp_path) == [archive.MODEL_FILE_NAME]
    assert (tmp_path / archive.MODEL_FILE_NAME).read_bytes() == SAVED


@posix_only
def test_import_and_load_have_no_side_effects_in_c_locale(tmp_path):
    # The hook sees writes that a read-only directory would not stop, as when the tests run as root.
    code = f"""
import locale, os, sys
touched = []
def watch(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event.startswith(("socket.", "subprocess.", "os.mkdir", "os.rename", "os.remove")):
        touched.append((event, arguments))
sys.addaudithook(watch)
from spacy_greedycws import Segmenter
for source in sys.argv[1:]:
    assert {"研究"!a} in Segmenter.load(source).cut({"我们研究。"!a})
assert locale.getpreferredencoding(False).lower() != "utf-8" or sys.platform == "darwin"
print(touched, {{"spacy", "thinc"}} & set(sys.modules))
"""
    tmp_path.chmod(0o500)
    environment = {"HOME": str(tmp_path), "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = run_python(code, "default", *V1_FIXTURES.iterdir(), **environment)
    assert (result.stdout, result.stderr) == ("[] set()\n", "")
