"""The `greedycws` command. Each subcommand has a module, which defers slow imports until it runs."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

import typer

from ..errors import GreedyCWSError
from ..util.files import describe_error
from .adapt import adapt
from .convert import convert
from .cut import cut
from .evaluate import evaluate
from .explain import explain
from .keywords import keywords
from .new_words import new_words
from .options import translate_parameters
from .train import train

app = typer.Typer(
    help='Segment Chinese text into words.\n\nExample: echo "研究生命的起源" | greedycws cut',
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)
for command in cut, explain, keywords, evaluate, convert, new_words, adapt:
    app.command()(command)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(train)


def main(app: typer.Typer = app) -> None:
    """Run `app` with the arguments of the process, and exit with its status."""
    _replace_closed_streams()
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    _install_signal_handlers()
    status = run_command(sys.argv[1:], app)
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:  # Python would flush again at exit, print an error and change the exit status
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def _replace_closed_streams() -> None:
    """Replace each stream that is None, so that stdin and stdout raise EBADF and stderr is discarded."""
    for name, access, mode in (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, encoding="utf-8"))


def _install_signal_handlers() -> None:
    """Make SIGTERM and SIGHUP unwind the stack as Ctrl-C does, so that temporary files are removed."""
    signals = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

    def exit_on_signal(signal_number: int, frame: object) -> None:
        for other in signals:  # a closing terminal sends SIGHUP twice, which would abort the clean-up
            signal.signal(other, signal.SIG_IGN)
        sys.exit(128 + signal_number)

    for signal_number in signals:
        if signal.getsignal(signal_number) != signal.SIG_IGN:  # nohup ignores SIGHUP
            signal.signal(signal_number, exit_on_signal)


def run_command(arguments: Sequence[str], app: typer.Typer = app) -> int:
    """Run `app` with `arguments`, and return the exit status. A user error is printed in one line."""
    try:
        with translate_parameters():
            return app(arguments or ["--help"], prog_name="greedycws", standalone_mode=False) or 0
    except typer.TyperException as error:
        message, status = f"{error.format_message()} See --help.", 2
    except (GreedyCWSError, MemoryError, UnicodeError) as error:
        message, status = str(error) or "There is not enough memory.", 1
    except OSError as error:
        message, status = f"{error.filename}: {describe_error(error)}." if error.filename else str(error), 1
    with suppress(OSError):  # the exit status still reports the failure
        print(f"Error: {message}", file=sys.stderr)
    return status
