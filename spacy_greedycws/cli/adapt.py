"""`greedycws adapt`."""

import os
import time
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..errors import GreedyCWSError, InputError
from ..segmenter import Segmenter
from ..util.files import find_text_files, print_line, read_blocks
from . import options

if TYPE_CHECKING:
    from ..adaptation.run import AdaptationResult

LOGIT_CACHE_FILE = "unfinished-labels.jsonl"
_EXTRA_MODULES = "huggingface_hub", "opencc", "peft", "safetensors", "torch", "transformers"
_READING_FRACTION = 0.25  # of the time budget
_MAX_PRINTED_CHANGES = 20


def adapt(
    texts: Annotated[
        list[str],
        Argument(metavar="TEXT...", help="Raw text files, or directories of them. - is standard input."),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The output directory.")],
    minutes: Annotated[
        float, Option(min=0, max=1440, metavar="N", help="The time budget. A short text needs less.")
    ] = 10,
    base: Annotated[str, Option(metavar="DIR|default", help="The model to adapt.")] = "default",
    teacher_base: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="A copy of google-bert/bert-base-chinese. Default: download it once.",
        ),
    ] = None,
    teacher: Annotated[
        Path | None, Option(metavar="DIR", help="A teacher that you trained. Default: the bundled one.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a model that DIR contains.")] = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Adapt a model to unlabelled text. Run it again to resume after an interruption.

    A transformer labels the model's least confident sentences, and the model is fine-tuned on them.

    Example: greedycws adapt novel.txt --output novel-model
    """
    start = time.monotonic()
    if not all(map(find_spec, _EXTRA_MODULES)):
        raise GreedyCWSError("adapt needs the teacher extra. In the clone, run: pip install '.[teacher]'")
    from ..adaptation.sampling import sample_texts

    _validate_base(base)
    paths = [path for text in texts for path in (find_text_files(text) if os.path.isdir(text) else [text])]
    blocks = (block for path in paths for block in read_blocks(path, encoding))
    sample = sample_texts(blocks, start + 60 * minutes * _READING_FRACTION)

    from ..training.run import validate_output_directory

    cache_path = output / LOGIT_CACHE_FILE
    # If the logit cache exists, a model in `output` is a checkpoint of the run that is being resumed.
    validate_output_directory(output, overwrite or cache_path.exists())
    output.mkdir(parents=True, exist_ok=True)
    print_line(
        f"Read {sample.n_read:,} characters"
        + ("." if sample.is_complete else ", as many as the time allowed.")
    )

    from ..adaptation import run
    from ..teacher.model import BUNDLED_TEACHER_DIRECTORY, Teacher

    load_start = time.monotonic()
    with options.translate_parameters(base="--teacher-base"):
        labeller = Teacher(str(teacher_base) if teacher_base else None, teacher or BUNDLED_TEACHER_DIRECTORY)
    start += time.monotonic() - load_start  # a slow download would otherwise leave no time for training
    result = run.adapt_model(
        sample.texts, base, labeller, output, cache_path, start + 60 * minutes, print_line
    )
    cache_path.unlink()  # it contains the user's text, which must not be distributed with the model
    _print_changes(result)
    print_line(f"Saved the model to {output}")


def _validate_base(base: str) -> None:
    if not Segmenter.load(base).model.has_boundary_model:
        raise InputError(f"{base} is not a cascade with a boundary model, so it cannot be adapted.")


def _print_changes(result: AdaptationResult) -> None:
    if not result.changes:
        print_line("The new model segments your text exactly as the base does.")
        return
    print_line(f"The segmentation changed in {result.changes.total():,} spans. The most common changes:")
    print_line(" count  before → after")
    for (before, after), count in result.changes.most_common(_MAX_PRINTED_CHANGES):
        print_line(f"{count:>6,}  {'/'.join(before)} → {'/'.join(after)}")
