"""The entry point that scripts and experiments share."""

from collections.abc import Callable

import typer

from spacy_greedycws import cli


def run_script(command: Callable[..., None]) -> None:
    """Run `command` as a program, with the error reporting and signal handling of `greedycws`."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(command)
    cli.main(app)
