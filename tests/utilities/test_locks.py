"""A child that is forked in the middle of another thread's import would hang on that module's lock."""

import os
import subprocess
import sys

import pytest

FIRST_CALLS = r"""
import gzip, io, sys
with open("words.txt.gz", "wb") as file:
    file.write(gzip.compress(b"abc 3 nz\n"))
del sys.modules["gzip"]

from spacy_greedycws import Segmenter, jieba
from spacy_greedycws.util.locks import LAZY_IMPORT_LOCK

class ImportReporter:
    def find_spec(self, name, path, target=None):
        if not LAZY_IMPORT_LOCK._is_owned():
            print(name)

sys.meta_path.insert(0, ImportReporter())
segmenter = Segmenter.load()
segmenter.add_words(["青岚湾"])
segmenter.add_splits({"北京大学": ["北京", "大学"]})
segmenter.add_patterns([r"\N{SECTION SIGN}\d+"])
segmenter.load_dictionary("words.txt.gz")
segmenter.load_dictionary(io.BytesIO(b"word,count\nabc,1\n"), "csv", "gb18030")
text = "我们喜欢青岚湾的音乐。"
segmenter.cut(text), segmenter.search(text), segmenter.known_words(text), segmenter.explain(text)
segmenter.cut_batch([text] * 9, 2, stop_words={"的"})
segmenter.keywords(text), segmenter.keywords(text, method="textrank")
Segmenter.from_bytes(segmenter.to_bytes(), threshold=0).save("model")
jieba.lcut(text), jieba.analyse.extract_tags(text)
"""

FORK_DURING_IMPORT = r"""
import os, signal, sys, threading
from spacy_greedycws import Segmenter

segmenter, importing = Segmenter.load(), threading.Event()

class ImportSignaller:
    def find_spec(self, name, path, target=None):
        if name == "regex._regex":
            importing.set()

sys.meta_path.insert(0, ImportSignaller())
threading.Thread(target=segmenter.add_patterns, args=(["青."],)).start()
assert importing.wait(60)
if os.fork() == 0:
    signal.alarm(20)
    segmenter.add_patterns(["松."])
    os._exit(0)
sys.exit(os.wait()[1] != 0)
"""


def test_first_calls_import_only_under_lazy_import_lock(tmp_path):
    result = subprocess.run([sys.executable, "-c", FIRST_CALLS], cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr) == ([], "")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="requires fork")
def test_fork_waits_for_lazy_import_in_another_thread():
    assert subprocess.run([sys.executable, "-W", "ignore", "-c", FORK_DURING_IMPORT]).returncode == 0
