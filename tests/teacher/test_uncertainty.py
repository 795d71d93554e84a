from spacy_greedycws import Segmenter
from spacy_greedycws.teacher.uncertainty import sort_by_uncertainty


def test_sort_by_uncertainty_puts_unusual_text_first():
    plain, unusual = "我们今天在学校学习中国的历史。", "畴昔佢哋殚残尨茸揸兜捭阖睇嘢。"
    assert sort_by_uncertainty(Segmenter.load(), [plain, unusual, "12345"]) == [unusual, plain, "12345"]
