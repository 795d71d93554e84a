"""A corpus or a dictionary of any bytes is read, or else refused with `InputError`."""

import gzip
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from atheris import FuzzedDataProvider

from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.corpus import read_sentences
from spacy_greedycws.user.word_lists import ListFormat

from .common import CASCADE, check_segmentation, generate_text

DIRECTORY = TemporaryDirectory()
DICTIONARIES = {"any list": None, **{format: format for format in get_args(ListFormat.__value__)}}
FORMATS = [None, "text", "pos", "bmes", "conllu", "jsonl", "columns", *DICTIONARIES]
FIELDS = [
    *"\n\n\t ",
    "研 究",
    "/n",
    "_NN",
    "[",
    "]nt",
    " B\n",
    " M\n",
    " E\n",
    " S\n",
    "# a = ",
    " 0",
    " 12 n",
]
FIELDS += [
    "1\t",
    "2\t",
    "1-2\t",
    "\t_" * 8 + "\n",
    "\thint",
    "\tnever",
    ",",
    '["',
    '"]',
    "\tsplit\t",
    "\tpattern",
    *"(){}*?|;'",
    " 3x",
    " n 3",
    "，",
    "词语",
    "序号",
    "freq",
    "strength",
    "sep=;\n",
    "'qing'lan ",
    "---\nname: a\n",
    "columns: [code, text]\n",
    "...\n",
    "# no comment\n",
]


def test_one_input(raw: bytes) -> None:
    data = FuzzedDataProvider(raw)
    format = data.PickValueInList(FORMATS)
    encoding = data.PickValueInList(["utf-8", "utf-16", "gb18030"])
    text = "".join(
        data.PickValueInList(FIELDS) if data.ConsumeBool() else generate_text(data, 2)
        for _ in range(data.ConsumeIntInRange(0, 40))
    )
    content = text.encode(encoding, "ignore")
    path = Path(
        DIRECTORY.name, data.PickValueInList(["file", "file", "file.csv", "file.tsv", "file.yaml", "file.gz"])
    )
    if path.suffix == ".gz":
        content = gzip.compress(content, mtime=0)
    if data.ConsumeIntInRange(0, 7) == 1:
        content = content[: data.ConsumeIntInRange(0, len(content))] + data.ConsumeBytes(20)
    path.write_bytes(content)
    with suppress(InputError):
        if format in DICTIONARIES:
            segmenter = Segmenter(CASCADE.model)
            column = data.PickValueInList([None, None, None, 2, "词语"])
            segmenter.load_dictionary(path, DICTIONARIES[format], encoding, column=column)
            segmenter.remove_patterns(
                segmenter.predictor.matcher.patterns if segmenter.predictor.matcher else ()
            )
            check_segmentation(
                segmenter, text
            )  # with no patterns, since a slow one would use up its whole time limit
        else:
            for sentence in read_sentences(path, format, encoding):
                assert " ".join(sentence.words).split() == sentence.words
                assert len(sentence.tags) in (0, len(sentence.words))
