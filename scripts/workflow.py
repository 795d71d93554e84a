"""The steps of project.yml that resolve files or settings before they call the `greedycws` command."""

import hashlib
import io
import json
import re
import shlex
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

import srsly
import typer

from spacy_greedycws import InputError, Segmenter, cli
from spacy_greedycws.cli.report import format_score_table
from spacy_greedycws.core.model import model_from_data
from spacy_greedycws.corpus import read_sentences, write_corpus
from spacy_greedycws.corpus.validation import split_train_dev, validate_segmented
from spacy_greedycws.evaluation import Scores
from spacy_greedycws.serialization.archive import DEFAULT_MODEL_DIRECTORY
from spacy_greedycws.serialization.attribution import Attribution, attributions_to_data

ASSETS = Path("assets")
# `git hash-object` of each official file. `spacy project assets` keeps a bad download and exits with 0.
OFFICIAL_HASHES = {
    "training/pku_training.utf8": "1f4268102eda1de03165a8807a74200f54e20063",
    "training/msr_training.utf8": "4ce7619c3dbe2380cc70c5c294d4d5add695f8f6",
    "training/cityu_training.utf8": "0c737f82b568c7bb0fcd8b3ef92f645caadc53d1",
    "training/as_training.utf8": "05dd7b128e0b96a329c147d057529e4b6833e7cc",
    "gold/pku_test_gold.utf8": "d4bce3d9feca94e86d97857c72ae336fc6156e09",
    "gold/msr_test_gold.utf8": "76f1a5037d79370c5de5bdea9d047fdc0fbcedbe",
    "gold/cityu_test_gold.utf8": "aefb4aed6215995cfc706f2744c20f2c4b6789c4",
    "gold/as_testing_gold.utf8": "54ca03d89401656d5f166a249f7a90ff349d0d90",
}
LICENCE_NOTICE = "The Bakeoff corpora, and models trained on them, are for non-commercial research only."

# One setting ends at whitespace that is outside quotes and brackets.
_SETTING = re.compile(r"(?:'[^']*'|\[(?:'[^']*'|[^]'])*\]|\S)+")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command("verify")
def verify_assets() -> None:
    for name in OFFICIAL_HASHES:
        _verify_file(ASSETS, name)
    print(f"All {len(OFFICIAL_HASHES)} files are the official ones. {LICENCE_NOTICE}")


@app.command("convert")
def convert_corpus(corpus: str, data: Path, format: str, encoding: str) -> None:
    named_format = None if format == "auto" else format
    if official_names := [name for name in OFFICIAL_HASHES if f"/{corpus}_" in name and data.is_dir()]:
        print(LICENCE_NOTICE)
    training = data if data.is_file() else _find_corpus_file(data / "training", f"{corpus}_training")
    if training is None:
        raise InputError(
            f"There is no {data / 'training' / corpus}_training.utf8. "
            "Run `spacy project assets`, or name a directory or a corpus file with --vars.data."
        )
    for name in official_names:
        _verify_file(data, name)
    test = _find_corpus_file(data / "gold", f"{corpus}_test_gold") or _find_corpus_file(
        data / "gold", f"{corpus}_testing_gold"
    )
    train, dev = split_train_dev(
        validate_segmented(list(read_sentences(training, named_format, encoding)), training), training
    )
    splits = {"train": train, "dev": dev}
    if test:
        splits["test"] = list(read_sentences(test, named_format, encoding))
    directory = Path("corpus", corpus)
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "test.spacy").unlink(missing_ok=True)  # it may come from a different corpus
    for name, sentences in splits.items():
        write_corpus(directory / f"{name}.spacy", sentences)
        print(f"{directory / name}.spacy: {len(sentences):,} sentences")


@app.command("fit")
def fit_model(corpus: str, config: str, base: str, refit: str, overrides: str) -> None:
    refit_flags = {"true": "--refit", "false": "--no-refit"}
    if refit.lower() not in refit_flags:
        raise InputError(f"--vars.refit must be true or false, got {refit!r}.")
    _run_greedycws(
        *("train", f"corpus/{corpus}/train.spacy", "--dev", f"corpus/{corpus}/dev.spacy"),
        *("--config", f"configs/{config}.cfg", "--output", f"training/{corpus}/{config}", "--overwrite"),
        refit_flags[refit.lower()],
        *([] if base == "none" else ["--base", base]),
        *(f"--{setting}" for setting in split_overrides(overrides)),
    )


@app.command("evaluate")
def evaluate_model(corpus: str, config: str) -> None:
    model, test = Path("training", corpus, config, "model-best"), Path("corpus", corpus, "test.spacy")
    if test.exists():
        metrics = Path("metrics", corpus)
        metrics.mkdir(parents=True, exist_ok=True)
        with redirect_stdout(io.StringIO()) as scores:
            _run_greedycws(
                "evaluate", test, "--model", model, "--json", "--report", metrics / f"{config}.html"
            )
        (metrics / f"{config}.json").write_text(scores.getvalue())
        print(format_score_table(Scores(**json.loads(scores.getvalue()))))
        print(f"The errors are shown in {metrics / config}.html")
    else:
        f1 = json.loads((model / "meta.json").read_bytes())["performance"]["token_f"]
        print(f"The corpus has no test file. F1 on its development lines was {f1:.2%}.")
    print(f"The model is in {model}")
    if corpus == "sample":
        print(
            "\nThe sample gives only a toy model. To train on PKU (non-commercial research only):\n"
            "  spacy project assets\n  spacy project run train . --vars.corpus pku"
        )


@app.command("bundle")
def bundle_model(model: Path, package_directory: Path = Path(DEFAULT_MODEL_DIRECTORY)) -> None:
    header, arrays = Segmenter.load(model).model.to_data()
    header["credits"] = attributions_to_data((read_card_attribution(package_directory / "README.md"),))
    Segmenter(model_from_data(header, arrays)).save(package_directory)


def read_card_attribution(card: Path) -> Attribution:
    """Read the sections of the model card `card` that must be distributed with the weights."""
    sections = re.findall(r"^## (?:Licence|Sources)\n.*?(?=^## |\Z)", card.read_text("utf-8"), re.M | re.S)
    if len(sections) != 2:
        raise InputError(f"{card} must have the two sections Licence and Sources, got {len(sections)}.")
    notice = "\n\n".join(section.strip() for section in sections)
    return Attribution("The model bundled with spacy_greedycws", notice, "CC-BY-SA-4.0")


def split_overrides(overrides: str) -> Iterator[str]:
    """Yield each `section.key=value` of `overrides`.

    A list is parsed as YAML, which needs no double quotes, and yielded as JSON.
    """
    for setting in _SETTING.findall(overrides):
        try:
            if "=[" not in setting or setting.startswith("'"):
                setting = " ".join(shlex.split(setting))
            key, value = setting.split("=", 1)
            yield f"{key}={json.dumps(srsly.yaml_loads(value)) if value.startswith('[') else value}"
        except ValueError:
            raise InputError(
                f"--vars.overrides cannot be read at {setting}. Write section.key=value; a list is [a, b]."
            ) from None


def _find_corpus_file(directory: Path, stem: str) -> Path | None:
    paths = sorted(path for path in directory.glob("*") if path.name.startswith(f"{stem}."))
    # The Bakeoff has each file twice: as .utf8, and as .txt in GBK or Big5.
    return next((path for path in paths if path.suffix == ".utf8"), paths[0] if paths else None)


def _verify_file(data: Path, name: str) -> None:
    """Compare the hash of `data / name` with the official one. Raise for a download; otherwise warn."""
    path = data / name
    is_download = data.resolve() == ASSETS.resolve()
    if path.is_file():
        content = path.read_bytes()
        if hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == OFFICIAL_HASHES[name]:
            return
        if is_download:
            raise InputError(
                f"{path} is not the official file. Delete it and run `spacy project assets` again."
            )
        print(f"{path} is not the official file, so scores may not be comparable with published ones.")
    elif is_download:
        raise InputError(f"{path} is missing. Run `spacy project assets`.")


def _run_greedycws(*arguments: str | Path) -> None:
    if status := cli.run_command([str(argument) for argument in arguments]):
        raise typer.Exit(status)


if __name__ == "__main__":
    cli.main(app)
