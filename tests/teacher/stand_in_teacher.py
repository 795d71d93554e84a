"""A tiny teacher that is trained on a few sentences at test time."""

import gzip

import torch
import transformers

from spacy_greedycws.teacher.examples import BOTH_HEADS, create_example
from spacy_greedycws.teacher.network import GapNetwork
from spacy_greedycws.teacher.standard import PHRASES_FILE
from spacy_greedycws.teacher.trainer import train_network

SENTENCES = [
    "研究 生命 的 起源 。",
    "他 是 一 名 研究生 。",
    "柳澄 道 ： 天色 不 早 了 。",
    "我们 明天 去 北京 。",
]
TAGS = {"柳澄": "NR-PER", "北京": "NR-LOC", "他": "PN", "。": "PU"}  # every other word is tagged NN


def make_base(directory, characters, layer_count=2):
    """Write a BERT with random weights to `directory`, and return its name."""
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(characters))]
    transformers.BertTokenizer(vocab={token: i for i, token in enumerate(tokens)}).save_pretrained(directory)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=layer_count,
        num_attention_heads=2,
        intermediate_size=32,
    )
    transformers.BertModel(config).save_pretrained(directory)
    return str(directory)


def make_teacher(directory, sentences=SENTENCES):
    """Train on `sentences`, which have spaces between words. Return the teacher's directory."""
    network = GapNetwork(make_base(directory / "base", "".join(sentences)), layers=1, rank=4)
    examples = [
        create_example(sentence.split(), BOTH_HEADS, [TAGS.get(word, "NN") for word in sentence.split()])
        for sentence in sentences
    ]
    train_network(network, examples * 300, directory / "checkpoint", rate=0.03, batch_tokens=100)
    network.save(directory / "teacher")
    (directory / "teacher" / PHRASES_FILE).write_bytes(gzip.compress(b""))
    return directory / "teacher"
