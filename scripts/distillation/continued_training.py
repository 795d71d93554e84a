"""The examples of the teacher's second stage, which teaches it tags and hard names."""

from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any

import spacy
import srsly

from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.teacher import Teacher
from spacy_greedycws.teacher.examples import BOTH_HEADS, MASKED, Example, create_example
from spacy_greedycws.teacher.preprocessing import normalize_text
from spacy_greedycws.util.files import read_lines

from .annotation import Annotator, tag_sentences
from .names import NameGenerator, find_predicates
from .substitution import AnnotatedSentence, generate_examples
from .texts import sample_genres

_GENRE_WEIGHTS = {"fiction": 3, "plots": 3, "news": 2, "biographies": 2}  # the genres that are rich in names
_NARRATIVE_GENRES = ("fiction", "plots")
_GOLD_COPIES = 2


def load_tagger(name: str) -> spacy.Language:
    try:
        return spacy.load(name, exclude=["parser", "attribute_ruler"])
    except OSError:
        raise InputError(
            f"The pipeline {name} is not installed. Run: python -m spacy download {name}"
        ) from None


def create_name_examples(
    teacher: Teacher,
    nlp: spacy.Language,
    genres: Mapping[str, list[str]],
    list_directory: Path,
    gold_path: Path | None,
    settings: Mapping[str, Any],
) -> list[Example]:
    """Build examples whose gap targets come from `teacher`, and whose tags come from `nlp`.

    `gold_path` is a JSON Lines file with `words` and `entities`. `settings` is the config's distil.names.
    """
    rng, cut = Random(0), Segmenter.load().cut
    tagged = {
        genre: tag_sentences(nlp, [cut(normalize_text(text)) for text in texts])
        for genre, texts in sample_genres(genres, settings["tagged_characters"], _GENRE_WEIGHTS).items()
    }
    mandarin = [tokens for genre, sentences in tagged.items() if genre != "cantonese" for tokens in sentences]
    annotator = Annotator(mandarin, list_directory)
    annotated: list[AnnotatedSentence] = []
    for genre, sentences in tagged.items():
        for tokens in sentences:
            annotated.append(annotator.annotate_sentence(tokens, genre in _NARRATIVE_GENRES))
            if genre == "cantonese":  # `nlp` knows only Mandarin
                annotated[-1].example.tag_ids[:] = MASKED
    for record in map(srsly.json_loads, filter(None, read_lines(gold_path) if gold_path else ())):
        if "".join(record["words"]) == record["text"] and " " not in record["text"]:
            annotated += [annotator.annotate_gold(record["words"], record["entities"])] * _GOLD_COPIES

    rng.shuffle(annotated)
    short = [sentence for sentence in annotated if len(sentence.example.text) <= settings["max_length"]]
    selected = [sentence for sentence in short if sentence.slots][: settings["sentences_with_names"]]
    selected += [sentence for sentence in short if not sentence.slots][: settings["other_sentences"]]
    predictions = teacher.predict_sequences([sentence.example.text for sentence in selected])
    predicates = find_predicates([token.word for token in tokens] for tokens in mandarin)
    names = NameGenerator(list_directory, predicates, rng)
    gap_logits = [prediction.gap_logits for prediction in predictions]
    examples = list(generate_examples(selected, gap_logits, names.generate_entity))
    for _ in range(settings["companies"]):  # a company's name is often a whole line
        words, tags = zip(*names.generate_company(), strict=True)
        examples.append(create_example(words, BOTH_HEADS, tags))
    return examples
