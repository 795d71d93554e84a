"""Write the student's training files: the teacher's labels, augmented fragments, and word lists."""

from collections.abc import Iterable, Sequence, Set
from itertools import chain
from pathlib import Path

from spacy_greedycws.util.files import open_output

from .augmentation import AugmentationSettings, EntityAugmenter
from .lists import find_idioms, find_mixed_words, find_variants, read_cedict, read_jieba, read_list
from .substitution import TaggedWords

_DEV_INTERVAL = 100  # sentences
# Rarer and longer entries add much to a model's size, and nothing to its accuracy.
_MIN_JIEBA_FREQUENCY, _MAX_JIEBA_LENGTH, _MAX_WORD_LENGTH = 4, 4, 6


def write_corpus(
    output_directory: Path,
    sentences: Sequence[TaggedWords],
    terms: Sequence[TaggedWords],
    phrases: Set[str],
    list_directory: Path,
    settings: AugmentationSettings,
) -> None:
    """Write train.txt, dev.txt and the word lists. `phrases` are those that the word standard merges.

    `sentences` are in the order of their sources, so that each fold of the corpus has names of its own.
    """
    output_directory.mkdir(parents=True, exist_ok=True)
    idioms = find_idioms(list_directory)
    augmenter = EntityAugmenter(sentences, list_directory, idioms, terms, settings)
    training = (sentence for index, sentence in enumerate(sentences) if index % _DEV_INTERVAL)
    augmented = chain.from_iterable(
        [sentence, *augmenter.augment_sentence(sentence)] for sentence in training
    )
    cedict, jieba = read_cedict(), read_jieba()
    files: dict[str, Iterable[str]] = {
        "train": map(_format_sentence, augmented),
        "dev": map(_format_sentence, sentences[::_DEV_INTERVAL]),
        "cedict": sorted(word for word in cedict if len(word) <= _MAX_WORD_LENGTH),
        "jieba": (
            f"{word} {entry.frequency}"
            for word, entry in jieba.items()
            if len(word) <= _MAX_JIEBA_LENGTH and (entry.frequency >= _MIN_JIEBA_FREQUENCY or word in cedict)
        ),
        "idioms": idioms,
        "terms": sorted(_collect_terms(terms, phrases, list_directory) | augmenter.drugs.names),
        "mixed": find_mixed_words(list_directory),
        "variants": map(" ".join, find_variants().items()),
    }
    for name, lines in files.items():
        write_lines(output_directory / f"{name}.txt", lines)


def _collect_terms(terms: Sequence[TaggedWords], phrases: Set[str], list_directory: Path) -> set[str]:
    """Return the words of `terms`, names of people and places, and CC-CEDICT's words among `phrases`."""
    transliterated = (name for name in read_list(list_directory, "names-transliterated_*") if len(name) > 2)
    compounds = (word for word in read_cedict() if len(word) > 2 and word in phrases)
    words = {word for term in terms for word, _ in term}
    words.update(read_list(list_directory, "places_divisions"), transliterated, compounds)
    return {word for word in words if 2 <= len(word) <= _MAX_WORD_LENGTH}


def _format_sentence(sentence: TaggedWords) -> str:
    """Whitespace ends the line: a model's context stops there, and Latin words would otherwise be joined."""
    return " ".join("\n" if word.isspace() else word for word, _ in sentence)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with open_output(path) as file:
        file.writelines(f"{line}\n".encode() for line in lines)
