import errno
import gzip
import io
import os
import pickle
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_greedycws import InputError, LimitError
from spacy_greedycws.util import files
from spacy_greedycws.util.files import open_atomic_writer, open_output, read_lines


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    lines=st.lists(st.text("研𠀀a \u2028\x0c\x85"), min_size=1, max_size=5),
    end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-16-le", "gb18030"]),
    mark=st.sampled_from(["", "\ufeff"]),
    last_end=st.booleans(),
    block_size=st.integers(1, 9),
)
def test_read_lines_is_independent_of_encoding_and_chunk_size(
    tmp_path_factory, lines, end, encoding, mark, last_end, block_size
):
    path = tmp_path_factory.getbasetemp() / "文本.txt"
    path.write_bytes((mark + end.join(lines) + (end if last_end or not lines[-1] else "")).encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "_BLOCK_SIZE", block_size)
        assert list(read_lines(path, encoding)) == lines


def test_read_lines_splits_at_cr_only_without_lf(tmp_path):
    (tmp_path / "a").write_bytes(b"a\r\rb\r")
    assert list(read_lines(tmp_path / "a")) == ["a", "", "b"]
    (tmp_path / "a").write_bytes(b"a\rb\n")
    assert list(read_lines(tmp_path / "a")) == ["a\rb"]


@pytest.mark.parametrize("block_size", [4, 1000])
@pytest.mark.parametrize("bad", ["研究\n".encode("gbk"), "研".encode()[:2]])
def test_read_lines_reports_line_of_undecodable_bytes(tmp_path, monkeypatch, block_size, bad):
    monkeypatch.setattr(files, "_BLOCK_SIZE", block_size)
    (tmp_path / "a.txt").write_bytes("一\n二\n".encode() + bad)
    with pytest.raises(InputError, match=r"a\.txt, line 3: .*Set encoding to .*cp950 or big5hkscs"):
        list(read_lines(tmp_path / "a.txt", "utf-8"))
    with pytest.raises(InputError, match="Save it as UTF-8"):
        list(read_lines(tmp_path / "a.txt"))


@pytest.mark.parametrize("encoding", ["gb18030", "gbk", "cp950", "utf-16-le"])
@pytest.mark.parametrize("text", ["明天去看\n", "的\n", "\ufeffword\n"])
def test_read_lines_rejects_utf8_under_other_encoding(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    with pytest.raises(InputError, match=r"a\.txt is UTF-8, not .* encoding='utf-8'"):
        list(read_lines(tmp_path / "a.txt", encoding))


@pytest.mark.parametrize("encoding", [None, "utf-8", "gb18030", "utf-16"])
def test_read_lines_rejects_xlsx_without_encoding_hint(tmp_path, encoding):
    with zipfile.ZipFile(path := tmp_path / "words.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(InputError, match=r"words\.xlsx must be a text file, got a ZIP .* Save it as CSV"):
        list(read_lines(path, encoding))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bytes.fromhex("d0cf11e0a1b11ae1"), r"\.xls .* Save it as CSV"),
        (gzip.compress(b"word"), r"gzip data"),
        (b"%PDF-1.7\n", "PDF"),
        (bytes.fromhex("4015000044435301"), r"\.scel"),
    ],
)
def test_read_lines_names_binary_format(content, message):
    with pytest.raises(InputError, match=message):
        list(read_lines(io.BytesIO(content), "utf-8"))


def test_read_lines_raises_input_error_and_file_not_found_error_for_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"^Cannot read .*missing\.txt") as caught:
        list(read_lines(path := str(tmp_path / "missing.txt")))
    assert isinstance(caught.value, InputError)
    assert (caught.value.errno, caught.value.filename) == (errno.ENOENT, path)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_read_lines_accepts_open_file():
    for file in io.StringIO("\ufeff研究\r\n生命"), io.BytesIO("研究\n生命\n".encode("gbk")):
        assert list(read_lines(file, "gbk")) == ["研究", "生命"]
        assert not file.closed


def test_read_lines_accepts_gbk_that_is_valid_utf8(tmp_path):
    (tmp_path / "a.txt").write_text("茅台\n", "gbk")
    assert list(read_lines(tmp_path / "a.txt", "gbk")) == ["茅台"]


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_read_lines_rejects_unknown_encoding(encoding):
    with pytest.raises(InputError, match=f"encoding must name a text encoding, got '{encoding}'"):
        list(read_lines(__file__, encoding))


def test_gzip_round_trips_and_truncation_raises(tmp_path):
    path = tmp_path / "a.txt.gz"
    with open_output(path) as file:
        file.write("研究\n".encode())
    assert gzip.decompress(path.read_bytes()).decode() == "研究\n"
    assert list(read_lines(path)) == ["研究"]
    path.write_bytes(path.read_bytes()[:-6])
    with pytest.raises(InputError, match=r"Cannot read .*a\.txt\.gz"):
        list(read_lines(path))


def test_read_lines_limits_line_length_not_file_length(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_TEXT_LENGTH", 10)
    monkeypatch.setattr(files, "_BLOCK_SIZE", 4)
    (tmp_path / "a").write_text("0123456789\n" * 5)
    assert len(list(read_lines(tmp_path / "a"))) == 5
    (tmp_path / "a").write_text("0123456789x\n")
    with pytest.raises(LimitError):
        list(read_lines(tmp_path / "a"))


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="streams have no names here")
def test_open_output_appends_to_descriptor(tmp_path):
    (tmp_path / "log").write_text("old\n")
    with open(tmp_path / "log", "ab") as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        with open_output(tmp_path / "link") as file:
            file.write(b"new\n")
    assert (tmp_path / "log").read_text() == "old\nnew\n"


def test_open_output_names_file_on_full_disk(tmp_path):
    with pytest.raises(OSError, match=r"No space.*words\.txt"), open_output(tmp_path / "words.txt"):
        raise OSError(errno.ENOSPC, "No space left on device")


def test_atomic_writer_preserves_file_on_interrupt(tmp_path):
    path = tmp_path / "a"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), open_atomic_writer(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert os.listdir(tmp_path) == ["a"]
    assert path.read_text() == "old"


def test_atomic_writer_preserves_permissions_and_symlink(tmp_path):
    path, link = tmp_path / "a", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with open_atomic_writer(link) as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)
