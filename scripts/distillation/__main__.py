"""`python -m scripts.distillation`: train the teacher, or write the student's corpus from its labels."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

import torch
import typer
from thinc.api import Config

from spacy_greedycws import InputError, Segmenter, cli
from spacy_greedycws.corpus import read_corpus
from spacy_greedycws.teacher import Teacher
from spacy_greedycws.teacher.examples import FINE_HEAD, Example
from spacy_greedycws.teacher.labelling import predict_with_cache
from spacy_greedycws.teacher.model import BUNDLED_TEACHER_DIRECTORY
from spacy_greedycws.teacher.network import SETTINGS_FILE, GapNetwork
from spacy_greedycws.teacher.standard import PHRASES_FILE
from spacy_greedycws.teacher.tags import PLACE
from spacy_greedycws.teacher.trainer import train_network

from .augmentation import AugmentationSettings
from .cantonese import read_cantonese
from .continued_training import create_name_examples, load_tagger
from .corpus import write_corpus, write_lines
from .initial_training import create_cantonese_examples, create_gold_examples, create_standard_examples
from .labels import Labels, decode_prediction, read_labels, write_labels
from .lists import find_phrases, read_list
from .names import split_address
from .pkuseg import load_pkuseg
from .substitution import TaggedWords
from .terms import find_terms
from .texts import Sources, get_share, group_by_genre, read_sources, sample_genres, select_sentences
from .vectors import format_character_vectors

STORED_LABELS = Path(__file__).parents[2] / "assets" / "teacher_labels.npz"
_TERMS = "terms"  # the name of the source that comes from the word lists

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command("teach")
def train_teacher(
    config: Path,
    text: Path,
    lists: Path,
    gold: Path,
    output: Path,
    names: str = "none",
    initial: str = "none",
) -> None:
    """Train a teacher on the segmented corpus GOLD and the raw text in TEXT, and save it in OUTPUT.

    NAMES is a JSON Lines file of gold names. INITIAL is a teacher that replaces the first stage.
    """
    recipe = Config().from_disk(config)["distil"]
    nlp = load_tagger(recipe["names"]["tagger"])
    genres = group_by_genre(_read_recipe_sources(text, recipe))
    initial_directory = output / "initial" if initial == "none" else _get_teacher_directory(initial)
    if initial == "none" and not (initial_directory / SETTINGS_FILE).exists():
        _train_initial_teacher(recipe["teacher"], genres, lists, gold, initial_directory)
    gold_names = None if names == "none" else Path(names)
    examples = create_name_examples(
        Teacher(directory=initial_directory), nlp, genres, lists, gold_names, recipe["names"]
    )
    torch.manual_seed(0)
    _train_and_save(GapNetwork.load(initial_directory), examples, recipe["names"], output)
    (initial_directory / PHRASES_FILE).copy_into(output)


def _train_initial_teacher(
    settings: Mapping[str, Any], genres: Mapping[str, list[str]], lists: Path, gold: Path, output: Path
) -> None:
    rng = Random(0)
    cut, compounds = load_pkuseg()
    sample = sample_genres(genres, settings["standard_characters"], {"fiction": 2, "cantonese": 0})
    examples = [
        *create_gold_examples(read_corpus(gold), [FINE_HEAD]) * settings["gold_passes"],
        *create_cantonese_examples(settings["cantonese_characters"], rng),
        *create_standard_examples(cut, chain.from_iterable(sample.values()), lists, rng),
    ]
    output.mkdir(parents=True, exist_ok=True)
    write_lines(output / PHRASES_FILE, find_phrases(lists, compounds))
    torch.manual_seed(0)
    _train_and_save(
        GapNetwork(settings["base"], settings["layers"], settings["rank"]), examples, settings, output
    )


def _train_and_save(
    network: GapNetwork, examples: Sequence[Example], settings: Mapping[str, Any], output: Path
) -> None:
    output.mkdir(parents=True, exist_ok=True)
    checkpoint = output / "checkpoint.pt"
    train_network(network, examples, checkpoint, rate=settings["rate"], batch_tokens=settings["batch_tokens"])
    network.save(output)
    checkpoint.unlink(missing_ok=True)


@app.command("label")
def label_corpus(
    config: Path,
    text: Path,
    lists: Path,
    output: Path,
    teacher: str = "default",
    stored: Path = STORED_LABELS,
) -> None:
    """Label a share of each .txt and .txt.gz file in TEXT, and write the student's training files to OUTPUT.

    The labels in STORED are reused for each file that the same teacher has already labelled.
    """
    recipe = Config().from_disk(config)["distil"]
    sources = {**_read_recipe_sources(text, recipe), _TERMS: find_terms(lists)}
    model = Teacher(directory=_get_teacher_directory(teacher))
    if not model.network.has_tags:
        raise InputError(f"The teacher {teacher} has no tag head. Run the teach step with it as `initial`.")
    output.mkdir(parents=True, exist_ok=True)
    labels = read_labels(stored, sources, model.fingerprint)
    pending = {name: sentences for name, sentences in sources.items() if name not in labels}
    labels |= _label_sources(model, pending, recipe["shares"], output / "predictions.jsonl")
    write_labels(output / STORED_LABELS.name, labels, sources, model.fingerprint)

    sentences = _collect_sentences(sources, labels, read_list(lists, "places_divisions"))
    terms, phrases = list(labels[_TERMS].values()), model.standard.thresholds.keys()
    write_corpus(output, sentences, terms, phrases, lists, AugmentationSettings(**recipe["augmentation"]))
    write_lines(output / "characters.txt", format_character_vectors(model))
    character_count = sum(len(sentence) for labelled in labels.values() for sentence in labelled)
    print(f"Wrote a corpus of {character_count:,} model-labelled characters to {output}")


def _label_sources(
    teacher: Teacher, sources: Sources, shares: Mapping[str, float], cache_path: Path
) -> Labels:
    student = Segmenter.load()
    selected = {
        name: sentences if name == _TERMS else select_sentences(sentences, get_share(name, shares), student)
        for name, sentences in sources.items()
    }
    predictions = predict_with_cache(teacher, list(chain.from_iterable(selected.values())), cache_path)
    return {
        name: {text: decode_prediction(teacher.standard, text, predictions[text]) for text in sentences}
        for name, sentences in selected.items()
    }


def _collect_sentences(sources: Sources, labels: Labels, divisions: Mapping[str, int]) -> list[TaggedWords]:
    """Return the distinct labelled sentences in the order of `sources`, then untagged gold Cantonese."""
    sentences: dict[str, TaggedWords] = {}
    for name, texts in sources.items():
        for text in texts if name != _TERMS else ():
            # An address that consists of listed divisions needs no teacher.
            if name.startswith("address") and (words := split_address(text, divisions)):
                sentences[text] = [(word, PLACE) for word in words]
            elif text in labels[name]:
                sentences[text] = labels[name][text]
    return [*sentences.values(), *([(word, "") for word in words] for words in read_cantonese())]


def _read_recipe_sources(text_directory: Path, recipe: Mapping[str, Any]) -> Sources:
    shares = dict.fromkeys(recipe["unlicensed"], 0) | recipe["shares"]
    return read_sources(text_directory, shares, recipe["held_out_lines"])


def _get_teacher_directory(teacher: str) -> Path:
    return BUNDLED_TEACHER_DIRECTORY if teacher == "default" else Path(teacher)


if __name__ == "__main__":
    cli.main(app)
