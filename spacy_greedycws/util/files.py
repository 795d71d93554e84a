"""Read and write users' files."""

import codecs
import errno
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, cast

from ..errors import InputError, LimitError, MissingFileError, Parameter
from ..limits import MAX_TEXT_LENGTH
from .locks import LAZY_IMPORT_LOCK

type FilePath = str | os.PathLike[str]
type Source = FilePath | IO[bytes] | IO[str]
STANDARD_STREAM = "-"
_BLOCK_SIZE = 1 << 20  # bytes
_MAX_SYMLINK_DEPTH = 40  # as in Linux
# Python's gbk and big5 lack characters that real files in those encodings contain.
_COMMON_ENCODINGS = "gb18030 (for GBK too), cp950 or big5hkscs (for Big5), or utf-16"
# The leading bytes of binary formats that are mistaken for text files, each with a description and a remedy.
_BINARY_SIGNATURES = {
    b"PK\x03\x04": "a ZIP archive such as .xlsx or .docx. Save it as CSV UTF-8 or plain text, or extract it",
    b"\xd0\xcf\x11\xe0\xa1\xb1": "an Office file such as .xls or .doc. Save it as CSV UTF-8 or plain text",
    b"\x1f\x8b\x08": "gzip data. Decompress it, or give the file a name that ends in .gz",
    b"%PDF-1.": "a PDF file. Export it as plain text",
    b"\x40\x15\x00\x00": "a Sogou .scel dictionary. Convert it to a text list",
}


def get_display_name(path: Source) -> str:
    if not isinstance(path, str | os.PathLike):
        return str(getattr(path, "name", "the open file"))
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def find_text_files(directory: FilePath) -> list[str]:
    """Return the sorted paths of the .txt and .txt.gz files under `directory`, except hidden files."""
    paths = (
        os.path.join(parent, name)
        for parent, _, names in os.walk(directory)
        for name in names
        if name[0] != "."
    )
    if not (text_paths := sorted(path for path in paths if path.lower().endswith((".txt", ".txt.gz")))):
        raise InputError(f"{directory} has no .txt files. Expected a directory with .txt or .txt.gz files.")
    return text_paths


def read_lines(path: Source, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines of `path`, without line ends or a byte-order mark.

    If `encoding` is None, the file must be UTF-8, and errors do not suggest setting `encoding`.
    """
    for block in read_blocks(path, encoding):
        yield from block[:-1].split("\n")


def read_records(path: Source, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Yield the line numbers and lines of the structured file `path`. Reject CRs and drop BOMs in it."""
    for line_number, line in enumerate(read_lines(path, encoding), 1):
        if "\r" in line.strip():
            raise InputError(
                f"{get_display_name(path)}, line {line_number}: it holds a bare CR. "
                "Save the file with LF or CRLF."
            )
        yield line_number, line.removeprefix("\ufeff")  # concatenated files have inner byte-order marks


def read_blocks(
    path: Source,
    encoding: str | None = None,
    on_read: Callable[[int], object] = lambda size: None,
) -> Iterator[str]:
    """Yield the text of `path` in blocks of complete LF-terminated lines, as soon as they are available.

    LF and CRLF end a line. CR ends a line only in a file that has no LF, and is otherwise whitespace.
    `on_read` is called with the decompressed size in bytes of each chunk.
    """
    pending_chunks: list[str] = []
    line_length, has_lf = 0, False
    for text in _read_text(path, encoding, on_read):
        end = text.rfind("\n") + 1
        line_length += text.find("\n") if end else len(text)
        if line_length > MAX_TEXT_LENGTH:
            raise LimitError(
                f"{get_display_name(path)} must have at most {MAX_TEXT_LENGTH:,} characters on a line. "
                "Split the line."
            )
        if end:
            yield "".join([*pending_chunks, text[:end]]).replace("\r\n", "\n")
            pending_chunks, line_length, has_lf = [], len(text) - end, True
        pending_chunks.append(text[end:])
    if line_length:
        last_line = "".join(pending_chunks)
        yield (last_line if has_lf else last_line.removesuffix("\r").replace("\r", "\n")) + "\n"


def _read_text(path: Source, encoding: str | None, on_read: Callable[[int], object]) -> Iterator[str]:
    if isinstance(path, io.TextIOBase):  # already decoded; `read_byte_chunks` encodes it as UTF-8
        encoding = None
    name, parameter = get_display_name(path), Parameter("encoding")
    hint = ("Set ", parameter, f" to {_COMMON_ENCODINGS}.") if encoding else ("Save it as UTF-8.",)
    encoding = encoding or "utf-8"
    try:
        with LAZY_IMPORT_LOCK:
            "\n".encode(encoding)  # unlike `codecs.lookup`, this rejects binary codecs
    except LookupError:
        raise InputError(
            parameter, f" must name a text encoding, got {encoding!r}. Use utf-8, {_COMMON_ENCODINGS}."
        ) from None
    decoder = codecs.getincrementaldecoder(encoding)()
    line_number, has_output, is_utf8_checked = 1, False, codecs.lookup(encoding).name.startswith("utf-8")
    try:
        for index, data in enumerate(read_byte_chunks(path)):
            on_read(len(data))
            if index == 0:
                _validate_not_binary(name, data)
            if not is_utf8_checked and not data.isascii():
                is_utf8_checked = True
                if _is_chinese_in_utf8(data):  # GB18030 would decode most of it to wrong characters
                    raise InputError(
                        f"{name} is UTF-8, not {encoding.upper()}. Pass ", Parameter("encoding", "utf-8"), "."
                    )
            text = decoder.decode(data, final=not data)
            yield text if has_output else text.removeprefix("\ufeff")
            line_number, has_output = line_number + text.count("\n"), has_output or bool(text)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line_number += error.object[: error.start].decode(error.encoding, "replace").count("\n")
        raise InputError(f"the text is not {encoding.upper()}. ", *hint).with_location(
            name, line_number
        ) from None


def _validate_not_binary(name: str, first_chunk: bytes) -> None:
    for signature, description in _BINARY_SIGNATURES.items():
        if first_chunk.startswith(signature):
            raise InputError(f"{name} must be a text file, got {description}.")


def _is_chinese_in_utf8(data: bytes) -> bool:
    try:
        return bool(
            re.search("[\u3000-\u9fff\ufeff-\uffef]", codecs.getincrementaldecoder("utf-8")().decode(data))
        )
    except UnicodeDecodeError:
        return False


def read_byte_chunks(path: Source) -> Iterator[bytes]:
    """Yield the bytes of `path` as they arrive, decompressing a .gz file. The last chunk is empty."""
    try:
        with ExitStack() as stack:
            read = _open_chunk_reader(path, stack)
            while data := read(_BLOCK_SIZE):
                yield data.encode() if isinstance(data, str) else data
    except (OSError, EOFError, zlib.error) as error:
        message = (
            f"Cannot read {get_display_name(path)}: {describe_error(error)}. Check the path and the file."
        )
        if isinstance(error, FileNotFoundError):
            missing_error = MissingFileError(message)
            missing_error.errno, missing_error.strerror, missing_error.filename = (
                error.errno,
                error.strerror,
                error.filename,
            )
            raise missing_error from error
        raise InputError(message) from error
    yield b""


def _open_chunk_reader(path: Source, stack: ExitStack) -> Callable[[int], bytes | str]:
    if not isinstance(path, str | os.PathLike):
        return path.read
    if path == STANDARD_STREAM:
        return cast(io.BufferedIOBase, sys.stdin.buffer).read1
    if _is_gzip(path):
        with LAZY_IMPORT_LOCK:
            import gzip

        return stack.enter_context(gzip.open(path)).read1
    return stack.enter_context(open(path, "rb")).read1


@contextmanager
def open_atomic_writer(path: FilePath) -> Iterator[IO[bytes]]:
    """Open a temporary file that replaces `path` on success and inherits its permissions."""
    descriptor = _find_file_descriptor(path)
    # A stream, a device or a pipe cannot be replaced. Reopening a stream by name would truncate its file.
    if descriptor is not None or (os.path.exists(path) and not os.path.isfile(path)):
        with add_path_to_errors(path), open(path if descriptor is None else os.dup(descriptor), "wb") as file:
            yield file
        return
    target = os.path.realpath(path)
    partial_path = os.path.join(os.path.dirname(target), f".{os.urandom(6).hex()}.partial")
    try:
        with add_path_to_errors(path, temporary_path=partial_path):
            with open(partial_path, "xb") as file:
                with suppress(FileNotFoundError):
                    os.chmod(partial_path, os.stat(target).st_mode & 0o777)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(partial_path, target)
    finally:
        with suppress(OSError):
            os.remove(partial_path)


def _find_file_descriptor(path: FilePath) -> int | None:
    """Return the file descriptor that `path` resolves to, as /dev/stdout does, or None."""
    path, descriptor_directory = os.path.abspath(path), os.path.realpath("/dev/fd")
    for _ in range(_MAX_SYMLINK_DEPTH):
        directory, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(directory) == descriptor_directory:
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(directory, os.readlink(path))
    return None


@contextmanager
def open_output(path: FilePath) -> Iterator[IO[bytes]]:
    """Open a command's output `path`: standard output for "-", or a file, compressed if it ends in .gz."""
    with suppress(BrokenPipeError):  # the consumer closed the pipe, as `head` does
        if path == STANDARD_STREAM:
            with add_path_to_errors("standard output"):
                yield sys.stdout.buffer
                sys.stdout.buffer.flush()
        elif _is_gzip(path):
            with LAZY_IMPORT_LOCK:
                import gzip

            with open_atomic_writer(path) as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as compressed:
                yield cast(IO[bytes], compressed)
        else:
            with open_atomic_writer(path) as file:
                yield file


def print_line(text: str) -> None:
    """Print and flush `text`. Unlike `print`, ignore a closed pipe and name the stream in other errors."""
    with suppress(BrokenPipeError), add_path_to_errors("standard output"):
        print(text, flush=True)


@contextmanager
def add_path_to_errors(path: FilePath, temporary_path: str | None = None) -> Iterator[None]:
    """Set the filename of an `OSError` to `path` if it is `temporary_path` or unset, as for a full disk."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, temporary_path):
            error.filename = os.fspath(path)
        raise


def describe_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return "it is closed" if error.errno == errno.EBADF else error.strerror
    return str(error)


def _is_gzip(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(".gz")
