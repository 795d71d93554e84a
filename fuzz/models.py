"""A mutated model with valid checksums must either raise `ModelError` or work."""

import copy
import io
from collections.abc import Iterator

import numpy as np
from atheris import FuzzedDataProvider

from spacy_greedycws import ModelError, Segmenter
from spacy_greedycws.morphemes.model import MorphemeModel
from spacy_greedycws.serialization import archive

from .common import CASCADE, MORPHEMES, check_segmentation, generate_text

stacked = Segmenter(MorphemeModel(MORPHEMES.model.arrays, MORPHEMES.model.pos_names, CASCADE.model))
SEEDS = [
    archive.read_archive(io.BytesIO(segmenter.to_bytes())) for segmenter in (CASCADE, MORPHEMES, stacked)
]
VALUES = [None, True, False, 0, -1, 2, 64, 128, 2**31, 10**400, 0.5, 1e3, 1e300, np.inf, np.nan, "", [], {}]
VALUES += ["untrained", "cascade", "morphemes", [[]], {"engine": "untrained"}]
INTEGERS = [0, 1, -1, -2, 31, 32, 127, 128, 200, 2**15, 2**16 - 1, 0x10FFFF, 0x110000, 2**31 - 1, -(2**31)]
WEIGHTS = [0, 1e-45, 1e19, 3e38, -3e38, np.inf, np.nan]
DTYPES = ["u1", "i2", "u2", "i4", ">i4", "u4", "i8", "u8", "f4", "f8", "?", "S1"]
TEXT = "科学家一直在研究生命的起源，他在Tiny Lamp读青岚记。雾港的QX-12型传统节日"


def iter_header_entries(node: object) -> Iterator[tuple[dict | list, str | int]]:
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(min(len(node), 2)):
            yield node, key
            yield from iter_header_entries(node[key])


def mutate_array(data: FuzzedDataProvider, array: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(data.ConsumeUInt(2))
    array = array.copy()
    mask = rng.random(array.shape) < data.PickValueInList([0.01, 0.3, 1])
    match data.ConsumeIntInRange(0, 7):
        case 0:
            return array.astype(data.PickValueInList(DTYPES))
        case 1:
            return np.resize(array, (max(len(array) + data.ConsumeIntInRange(-9, 9), 0), *array.shape[1:]))
        case 2:
            return data.PickValueInList([array[:0], array.T, array.ravel(), np.asfortranarray(array)])
        case 3 | 4:  # other values of the same column pass the range checks
            array[mask] = rng.permuted(array, axis=0)[mask]
        case _:
            values = np.array(WEIGHTS if array.dtype.kind == "f" else [*INTEGERS, len(array) - 1, len(array)])
            array[mask] = values[data.ConsumeIntInRange(0, len(values) - 1)].astype(array.dtype)
    return array


def test_one_input(raw: bytes) -> None:
    data = FuzzedDataProvider(raw)
    header, arrays = data.PickValueInList(SEEDS)
    header, arrays = copy.deepcopy(header), dict(arrays)
    mutations = [data.ConsumeIntInRange(0, 15) for _ in range(data.ConsumeIntInRange(1, 3))]
    for mutation in mutations:
        name = data.PickValueInList(list(arrays))
        if mutation == 1:
            del arrays[name]
        elif mutation in (2, 3, 4):
            node, key = data.PickValueInList(list(iter_header_entries(header)))
            node[key] = copy.deepcopy(data.PickValueInList(VALUES))
        elif mutation > 4 and arrays[name].dtype.kind != "S":
            with np.errstate(all="ignore"):
                arrays[name] = mutate_array(data, arrays[name])
    archive.write_archive(file := io.BytesIO(), header, arrays)
    if (
        0 in mutations
    ):  # a byte in the first header or the zip's central directory, which mostly lack checksums
        file.getbuffer()[data.ConsumeIntInRange(-3000, 600)] = data.ConsumeUInt(1)
    try:
        segmenter = Segmenter.from_bytes(file.getvalue())
    except ModelError:
        return
    check_segmentation(segmenter, TEXT + generate_text(data, 20))
    segmenter.model.get_word_counts()
    segmenter.add_words(["起源"])
    segmenter.to_bytes()
