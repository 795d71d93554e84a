"""A `spacy train` run, with atomic checkpoints and a final fit on every sentence."""

import io
import os
import shutil
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import srsly
from spacy.language import Language
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.util import registry
from tqdm import tqdm

from ..core.learner import is_storable_word
from ..corpus import Sentence, write_corpus
from ..errors import InputError, Parameter
from ..evaluation import LEARNED_WORDS_FILE, Scores, evaluate
from ..segmenter import Segmenter
from ..serialization.archive import MODEL_FILE_NAME
from ..serialization.attribution import NOTICE_FILE
from ..util.files import FilePath, add_path_to_errors, open_atomic_writer, print_line
from .config import load_with_overrides, translate_config_errors
from .regression_check import REGRESSION_SENTENCES, RegressionCheck

BEST, LAST, UNFINISHED = "model-best", "model-last", "model-unfinished"
_MODEL_ENTRIES = (BEST, MODEL_FILE_NAME, "tokenizer", "vocab", "config.cfg", "meta.json")

type Checkpoint = dict[str, Any]  # what spaCy passes to a logger: step, epoch, score and more
type StepCallback = Callable[[Checkpoint | None], object]


class TrainingResult(NamedTuple):
    """Development scores of the base, if any, and of a model that was not trained on that set."""

    before: Scores | None
    after: Scores


def train_pipeline(
    config: FilePath,
    sentences: list[Sentence],
    dev_sentences: list[Sentence],
    output: Path,
    overrides: Mapping[str, Any],
    *,
    refit: bool,
    overwrite: bool,
    keep_worse: bool = False,
    quiet: bool = False,
) -> TrainingResult:
    """Train on `sentences`, and save the model to both `output` and `output/model-best`.

    `config` is a name or a path, and `overrides` maps `section.key` to a value. `dev_sentences` select the
    best checkpoint; with `refit`, a second run then trains on them too. With `overwrite`, an existing model
    is replaced once the new one is complete. Unless `keep_worse` is true, a model that is clearly worse than
    its base (`paths.base`) is never saved, not even as a checkpoint, and raises `InputError`.
    """
    log_message: Callable[[str], object] = (lambda line: None) if quiet else print_line
    has_model = validate_output_directory(output, overwrite)
    with translate_config_errors(config):
        settings = load_with_overrides(config, overrides).interpolate()
        base = settings["paths"].get("base")
        overrides = {**_limit_eval_frequency(settings["training"], sentences), **overrides}
    baseline = Segmenter.load(base or "default")
    gold = [sentence.words for sentence in dev_sentences]
    baseline_scores, baseline_reference = evaluate(baseline, gold), evaluate(baseline, REGRESSION_SENTENCES)
    rejects_regression = bool(base) and not keep_worse
    output.mkdir(parents=True, exist_ok=True)
    existing_paths = set(output.iterdir())

    def find_regression(trained: Segmenter, scores: Scores) -> str | None:
        reference_scores = baseline_reference, evaluate(trained, REGRESSION_SENTENCES)
        return RegressionCheck((baseline_scores, scores), reference_scores).describe_regression()

    with TemporaryDirectory(prefix="greedycws-") as temporary, add_path_to_errors(temporary):
        train_path, dev_path, model = (Path(temporary, name) for name in ("train.spacy", "dev.spacy", BEST))
        write_corpus(train_path, sentences)
        write_corpus(dev_path, dev_sentences)
        best: Checkpoint = {}

        def save_checkpoint(checkpoint: Checkpoint | None) -> None:
            if not checkpoint or checkpoint["score"] < best.get("score", checkpoint["score"]):
                return
            best.update(checkpoint)
            # An interrupted run leaves its checkpoint in `output`, so it must pass the final check too.
            if rejects_regression and find_regression(
                trained := Segmenter.load(model), evaluate(trained, gold)
            ):
                return
            for directory in [output / UNFINISHED] if has_model else [output / BEST, output]:
                _copy_pipeline(model, directory)

        def check_regression(trained: Segmenter, scores: Scores) -> str | None:
            regression = find_regression(trained, scores)
            if regression and rejects_regression:
                saved_paths = {output / name for name in (BEST, UNFINISHED, *os.listdir(model))}
                _remove_paths(*saved_paths - existing_paths)
                raise InputError(
                    f"The model is clearly worse than its base, so it was not saved: {regression}. Check the "
                    "corpus's words with `greedycws convert`, and any overrides. To save it anyway, pass ",
                    Parameter("keep_worse", True),
                    ".",
                )
            return regression

        log_message(f"Training on {len(sentences):,} sentences, with {len(dev_sentences):,} for development.")
        run_training(config, train_path, dev_path, temporary, overrides, on_step=save_checkpoint, quiet=quiet)
        trained = Segmenter.load(model)
        scores = evaluate(trained, gold, baseline.model.contains_word if base else None)
        regression = check_regression(trained, scores)
        if refit:
            growth, sentences = len(dev_sentences) / len(sentences), sentences + dev_sentences
            log_message(f"Fitting again on all {len(sentences):,} sentences.")
            write_corpus(train_path, sentences)
            write_corpus(dev_path, dev_sentences[:1])  # spaCy always evaluates step 0
            model = _refit_model(config, train_path, dev_path, model, overrides, best, growth)
            trained = Segmenter.load(model)
            regression = check_regression(trained, scores)
        if base:
            _write_learned_words(sentences, baseline, trained, model)
        for directory in output / BEST, output:
            _copy_pipeline(model, directory)
    # A model file that `Segmenter.save` wrote to `output` would take precedence over the new pipeline.
    _remove_paths(output / MODEL_FILE_NAME, output / NOTICE_FILE, output / UNFINISHED)
    result = TrainingResult(baseline_scores if base else None, scores)
    log_message(_format_summary(result, regression))
    log_message(f"Saved the model to {output}")
    return result


def _limit_eval_frequency(training: Mapping[str, Any], sentences: list[Sentence]) -> dict[str, int]:
    """Return an override of the `training` section that evaluates at least once per epoch of `sentences`.

    spaCy does not evaluate the last step, so a short run would otherwise keep the untrained scorer of step 0.
    """
    size, frequency = training.get("batcher", {}).get("size"), training.get("eval_frequency")
    if not (isinstance(size, int) and isinstance(frequency, int) and size > 0):
        return {}
    steps = sum(len(sentence.words) for sentence in sentences) // size
    return {"training.eval_frequency": min(frequency, max(steps, 1))}


def validate_output_directory(output: Path, overwrite: bool) -> bool:
    """Return whether `output` contains a model. If it does, raise `InputError` unless `overwrite`."""
    has_model = any((output / name).exists() for name in _MODEL_ENTRIES)
    if has_model and not overwrite:
        raise InputError(
            f"{output} already holds a model. Choose another directory, or pass ",
            Parameter("overwrite", True),
            ".",
        )
    return has_model


def _format_summary(result: TrainingResult, regression: str | None) -> str:
    before, after = result
    f1, crossings = f"{after.f1:.2%}", f"{after.crossings:.2f}"
    if before:
        f1 = f"{before.f1:.2%} before, {f1} after"
        crossings = f"{before.crossings:.2f} before, {crossings} after"
    lines = [f"F1 on the development set: {f1}", f"Crossing errors per 1,000 words: {crossings}"]
    if before and before.oov_recall is not None:
        recall = f"{before.oov_recall:.2%} before, {after.base_oov_recall:.2%} after"
        lines.append(f"Recall of the words outside the base's lexicon: {recall}")
    if regression and before:
        lines.append(f"This model is clearly worse than its base: {regression}.")
    elif regression:
        lines.append(
            f"This model is far below the bundled one: {regression}.\n"
            "With a small corpus, fine-tune the bundled model instead: add --base default."
        )
    return "\n".join(lines)


def _write_learned_words(
    sentences: list[Sentence], base: Segmenter, trained: Segmenter, directory: Path
) -> None:
    """Write to `directory` the words of `sentences` that are in the lexicon of `trained` but not `base`."""
    words = sorted({word for sentence in sentences for word in sentence.words if is_storable_word(word)})
    learned = (
        word for word in words if trained.model.contains_word(word) and not base.model.contains_word(word)
    )
    (directory / LEARNED_WORDS_FILE).write_text("".join(f"{word}\n" for word in learned), "utf-8")


def _remove_paths(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _refit_model(
    config: FilePath,
    train_path: Path,
    dev_path: Path,
    first_model: Path,
    overrides: Mapping[str, Any],
    best: Checkpoint,
    growth: float,
) -> Path:
    """Train for as many epochs as the `best` checkpoint took, and return the new model's directory.

    The corpus at `train_path` is larger, by the fraction `growth`, than that of `first_model`.
    """
    steps = max(round((best["step"] + 1) * (1 + growth)), 2)
    # Steps count from 0, and a limit of 0 is no limit.
    limits = {"max_steps": steps - 1, "max_epochs": best["epoch"] + 1, "patience": 0, "eval_frequency": steps}
    overrides = {**overrides, **{f"training.{name}": value for name, value in limits.items()}}
    output = first_model.with_name("refit")
    with tqdm(total=steps, unit="step", leave=False, disable=None) as progress_bar:
        run_training(
            config,
            train_path,
            dev_path,
            output,
            overrides,
            on_step=lambda _: progress_bar.update(),
            quiet=True,
        )
    meta = srsly.read_json(output / LAST / "meta.json")
    # Only the first run was scored on sentences outside its training set.
    meta["performance"] = srsly.read_json(first_model / "meta.json")["performance"]
    srsly.write_json(output / LAST / "meta.json", meta)
    return output / LAST


def run_training(
    config: FilePath,
    train_path: FilePath,
    dev_path: FilePath,
    output: FilePath,
    overrides: Mapping[str, Any],
    *,
    on_step: StepCallback,
    quiet: bool = False,
) -> None:
    """Run `spacy train` on `train_path` and `dev_path`, writing model-best and model-last under `output`.

    `on_step` is called after each step, with the checkpoint if spaCy has just saved one.
    """
    paths = {"paths.train": str(train_path), "paths.dev": str(dev_path)}
    with translate_config_errors(config):
        loaded = load_with_overrides(config, {**overrides, **paths})
        if base := loaded.interpolate()["paths"].get("base"):
            # The tokenizer loads the base's user words, and keeps them when training replaces its model.
            loaded["nlp"]["tokenizer"]["source"] = base
        nlp = init_nlp(loaded)
    settings = nlp.config["training"]
    if isinstance(settings["dropout"], int):  # spaCy treats any non-float as a schedule
        settings["dropout"] = float(settings["dropout"])
    # Without this callback, spaCy saves the vocabulary, which holds every token of both corpora.
    settings["before_to_disk"] = settings["before_to_disk"] or {"@callbacks": "greedycws.strip_trainer.v1"}
    configured_logger = settings["logger"]

    # A logger is spaCy's only hook after a checkpoint. The wrapper stays in the config only until the
    # loop has resolved it, so that saved pipelines name the configured logger.
    def set_up_logger(
        nlp: Language, stdout: Any, stderr: Any
    ) -> tuple[Callable[..., None], Callable[[], None]]:
        settings["logger"] = configured_logger
        logger = registry.resolve({"logger": nlp.config.interpolate()["training"]["logger"]})["logger"]
        log, finish = logger(nlp, stdout, stderr) if quiet else logger(nlp, sys.stdout, sys.stderr)

        def log_step(checkpoint: Checkpoint | None) -> None:
            on_step(checkpoint)
            log(checkpoint)

        return log_step, finish

    # The registry is global, so concurrent runs need distinct names. A thread's next run replaces its entry.
    logger_name = f"greedycws.step_callback.{threading.get_ident()}"
    registry.loggers.register(logger_name, func=lambda: set_up_logger)
    settings["logger"] = {"@loggers": logger_name}
    Path(output).mkdir(parents=True, exist_ok=True)
    # Discard the loop's own messages, which would name a temporary directory as the result.
    loop.train(nlp, Path(output), stdout=io.StringIO(), stderr=io.StringIO())


def _copy_pipeline(model: Path, directory: Path) -> None:
    """Copy the pipeline `model` so that `directory` stays loadable, unlike spaCy's delete-and-copy.

    Each file is replaced atomically, and one file holds all weights. The config, which marks a directory as
    a pipeline, is written last.
    """
    files = (path for path in model.rglob("*") if path.is_file())
    for path in sorted(files, key=lambda path: (path.name == "config.cfg", path.name != MODEL_FILE_NAME)):
        target = directory / path.relative_to(model)
        target.parent.mkdir(parents=True, exist_ok=True)
        with open_atomic_writer(target) as file:
            file.write(path.read_bytes())
    optional_files = Path(LEARNED_WORDS_FILE), Path("tokenizer", NOTICE_FILE)
    _remove_paths(
        *(directory / name for name in optional_files if not (model / name).exists())
    )  # stale files
