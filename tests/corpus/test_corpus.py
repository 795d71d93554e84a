import pytest
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_greedycws import InputError
from spacy_greedycws.corpus import read_corpus, read_sentences, read_tagged_sentences, write_corpus


def format_conllu(*sentences):
    """Format `sentences` of (form, is followed by a space) pairs as CoNLL-U."""
    return "".join(
        "# sent_id = 1\n"
        + "".join(
            f"{i}\t{form}\t_\tNOUN\tNN\t_\t0\tdep\t_\t{'_' if space else 'SpaceAfter=No'}\n"
            for i, (form, space) in enumerate(words, 1)
        )
        + "\n"
        for words in sentences
    )


WORDS = [["研究生", "的", "1/2"], ["起源", "/"]]
FILES = {
    "text": "研究生 的 1/2\n起源 /\n",
    "pos": "研究生/n 的/u 1/2/m\n起源/n //w\n",
    "jsonl": '{"text":"研究生的1/2","words":["研究生","的","1/2"]}\n["起源","/"]\n',
    "columns": "研究生 n\n的 u\n1/2 m\n\n起源 n\n/ w\n",
    "bmes": "研 B\n究 M\n生 E\n的 S\n1 B\n/ I\n2 E\n\n起 B\n源 E\n/ S\n",
    "conllu": format_conllu(*([(word, False) for word in words] for words in WORDS)),
}
VARIANTS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "empty lines": lambda text: "\n \n" + text.replace("\n\n", "\n\n\n") + "\n\n",
    "tabs": lambda text: text.replace(" ", "\t"),
    "ideographic spaces": lambda text: text.replace(" ", "\u3000"),
}


@pytest.fixture
def write_file(tmp_path):
    def write_file(text, name="语料.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write_file


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize("variant", VARIANTS)
def test_read_corpus_ignores_file_variants(write_file, format, variant):
    text = VARIANTS[variant](FILES[format])
    assert list(read_corpus(write_file(text), format)) == WORDS
    if format != "columns":  # which has no suffix
        assert list(read_corpus(write_file(text, f"a.{format}"))) == WORDS


@pytest.mark.parametrize("format", ["jsonl", "pos", "columns", "bmes", "conllu"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_read_corpus_detects_undeclared_format(write_file, format, variant):
    with pytest.raises(InputError, match=rf"语料\.txt, line \d: .*format='{format}'"):
        list(read_corpus(write_file(VARIANTS[variant](FILES[format]))))


def test_read_corpus_detects_tags_after_plain_text(write_file):
    with pytest.raises(InputError, match=r"line 201: .*format='pos'"):
        list(read_corpus(write_file(FILES["text"] * 100 + FILES["pos"] * 100)))


def test_read_corpus_accepts_slashes_and_capitals(write_file):
    assert len(list(read_corpus(write_file("TCP/IP 协议\n时速 80 km/h\n维生素 B\n")))) == 3
    assert list(read_corpus(write_file("维生素 B\n"), "text")) == [["维生素", "B"]]


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("pos", "好/a\n\n研究/v 生命\n", "line 3: expected word/POS, got '生命'"),
        ("pos", "研/B 究/E\n", "line 1: these are BMES tags"),
        ("bmes", "研 B\n究 X\n", "line 2: expected a character and B"),
        ("bmes", "研 B\n究 B\n", "line 2: expected M, I or E"),
        ("bmes", "研 S\n究 E\n", "line 2: expected B or S"),
        ("bmes", "的 S\n研 B\n\n究 S\n", "line 2: the sentence ends inside a word"),
        ("conllu", "# a\n1\t研究\n", "line 2: expected 10 columns"),
        ("conllu", FILES["conllu"].replace("\n2\t的", "\n4\t的"), "line 3: expected ID 2"),
        ("text", "研究 生命\r起源 。\n", "line 1: .*bare CR"),
        ("text", "\ufeff\n \n", "is empty"),
        ("bmes", "研 B\n究 I\n\n生 I\n", "line 4: expected B or S"),
        ("bmes", "张 B-PER\n三 I-PER\n说 O\n", "line 3: expected a character and B"),
        ("columns", "研 B\n究 E\n", "line 1: these are BMES tags"),
        ("columns", "研究 生命\n", "line 1: expected a bare word, a tab or space, and a tag"),
        ("columns", "研究,v\n", "line 1: expected a bare word, a tab or space, and a tag"),
        ("columns", '"研究"\t"v"\n', "line 1: expected a bare word"),
        ("columns", "研究\tv\n\tn\n", "line 2: expected 2 columns"),
        ("jsonl", '["好"]\n{"words": [\n', "line 2: expected one complete JSON value"),
        ("jsonl", '{"text": "好"}', "line 1: expected a list of strings"),
        ("jsonl", '{"text": "我的书", "words": ["我", "书"]}', 'line 1: the joined words must equal "text"'),
        ("spacy", "研究", r"is not a \.spacy file"),
    ],
)
def test_read_corpus_reports_line_of_malformed_input(write_file, format, text, message):
    with pytest.raises(InputError, match=rf"语料\.txt,? {message}"):
        list(read_corpus(write_file(text), format))


@pytest.mark.parametrize(
    "line",
    [
        "我们/ 明天/ 出发/ 。",
        "我们|明天|出发|。",
        "我们／明天／出发",
        "我们 / 明天 / 出发 / 。",
        "我们,明天,出发,。",
        "我们_明天_出发",
        "['我们', '明天', '出发']",
        "我们 r 明天 t 出发 v",
        "(IP (PN 我们) (NT 明天) (VV 出发))",
        '<w pos="r">我们</w> <w pos="t">明天</w>',
        "我們(Nh) 明天(Nd) 出發(VA)",
        "我们#PN 明天#NT",
        "我们,r",
        "1\t我们\tPN",
    ],
)
def test_read_corpus_rejects_undeclared_markup(write_file, line):
    with pytest.raises(InputError, match=r"line 1: .*format="):
        list(read_corpus(write_file(f"{line}\n" * 3)))


def test_read_corpus_detects_single_tagged_line(write_file):
    with pytest.raises(InputError, match=r"line 21: .*format='pos'"):
        list(read_corpus(write_file("研究 生命\n" * 20 + "我们/r 明天/t 出发/v 。/w\n")))


def test_read_corpus_accepts_social_media_punctuation(write_file):
    text = "#周末# 和 @小林 去 爬山 [哈哈] [哈哈]\n苹果 , 梨 , 桃 都 有\nit is a fine day\n"
    assert list(read_corpus(write_file(text))) == [line.split() for line in text.splitlines()]


def test_bmes_parser_accepts_bi_scheme(write_file):
    assert list(read_corpus(write_file("我 B\n们 I\n去 B\n看 B\n\n好 B\n"), "bmes")) == [
        ["我们", "去", "看"],
        ["好"],
    ]


@pytest.mark.parametrize(
    "line",
    [
        "[[中央/n 电台/n]/nt 大楼/n]/ns",
        "[中央/n [电台/n 大楼/n]nt]ns",
        "中央(n)\u3000电台(n)[+nom]\u3000大楼(n)",
    ],
)
def test_pos_parser_strips_nested_brackets(write_file, line):
    assert list(read_tagged_sentences(write_file(line))) == [[("中央", "n"), ("电台", "n"), ("大楼", "n")]]


def test_pos_parser_keeps_bracket_words(write_file):
    assert list(read_corpus(write_file("[[/w 注/n ]/w]nz ((w) [(w)"), "pos")) == [["[", "注", "]", "(", "["]]


def test_jsonl_parser_keeps_spaces(write_file):
    (sentence,) = read_sentences(
        write_file('{"text": "读Tiny Lamp", "words": ["读", "Tiny", " ", "Lamp"]}'), "jsonl"
    )
    assert (sentence.words, sentence.spaces) == (["读", "Tiny", "Lamp"], [False, True, False])


@pytest.mark.parametrize(("misc", "space"), [("SpaceAfter=No", False), ("_", True)])
def test_conllu_parser_reads_space_from_range_line(write_file, misc, space):
    words = format_conllu([("起", True), ("源", True), ("A", True), ("B", True)])
    (sentence,) = read_sentences(write_file(f"1-2\t起源\t_\t_\t_\t_\t_\t_\t_\t{misc}\n{words}"), "conllu")
    assert sentence.spaces == [False, space, True, True]


def test_pos_parser_strips_peoples_daily_markup(write_file):
    path = write_file("19980101-01-001-001/m [中央/n 电台/n]nt [/w 国家_NN\n")
    assert list(read_tagged_sentences(path)) == [[("中央", "n"), ("电台", "n"), ("[", "w"), ("国家", "NN")]]
    with pytest.raises(InputError, match="no parts of speech"):
        list(read_tagged_sentences(path, "text"))


def test_write_corpus_keeps_only_raw_text_spaces(write_file, tmp_path):
    with_spaces = [("读", False), ("Tiny Lamp", True), ("2", False)]
    default_spaces = [("研究", True), ("生命", True)]
    write_corpus(
        tmp_path / "a.spacy",
        read_sentences(write_file(format_conllu(with_spaces, default_spaces), "a.conllu")),
    )
    docs = list(DocBin().from_disk(tmp_path / "a.spacy").get_docs(Vocab()))
    assert [doc.text for doc in docs] == ["读Tiny Lamp 2", "研究生命"]
    assert [[token.text for token in doc] for doc in docs] == [["读", "Tiny", "Lamp", "2"], ["研究", "生命"]]
    assert not any(doc.has_unknown_spaces for doc in docs)


def test_read_docbin_reads_tags(tmp_path):
    vocab = Vocab()
    docs = [Doc(vocab, words=["研究", "\n", "X"], tags=["VV", "_SP", "NN"]), Doc(vocab, words=[])]
    DocBin(docs=docs).to_disk(tmp_path / "a.spacy")
    assert list(read_tagged_sentences(tmp_path / "a.spacy")) == [[("研究", "VV"), ("X", "NN")]]


@pytest.mark.parametrize("run", [",", "[", "/a", "(a", "/a]", " a"])
def test_format_detection_does_not_backtrack(write_file, run):
    line = "哈 哈 哈 x" + run * 200_000 + "哈"  # hours, if a pattern backtracks
    assert list(read_corpus(write_file(line))) == [line.split()]


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("tag", ["O", "B-LOC.NAM"])
def test_columns_parser_joins_indexed_characters(write_file, variant, tag):
    text = "湖0 O\n边1 O\n有0 O\n10 O\n01 O\n\n松0 O\n鼠1 O\n".replace("O", tag)
    path = write_file(VARIANTS[variant](text))
    with pytest.raises(InputError, match="format='columns'"):
        list(read_corpus(path))
    assert list(read_corpus(path, "columns")) == [["湖边", "有", "10"], ["松鼠"]]


@pytest.mark.parametrize(
    "text",
    [
        "湖0 B\n边1 E\n有0 S\n",
        "湖0/O 边1/O 有0/O\n",
        "湖1 O\n边2 O\n有1 O\n",
        "湖0,O\n边1,O\n有0,O\n",
        "湖0;B-LOC.NAM\n边1;I-LOC.NAM\n有0;O\n",
        "湖,B-LOC\n边,I-LOC\n有,O\n",
        "湖0 O\n边2 O\n有0 O\n",
        "湖0 O\n边1 O\n有 O\n",
        "湖 O\n边 O\n有 O\n",
        "湖 B-LOC\n边 I-LOC\n有 O\n",
        "湖 B_LOC\n边 E_LOC\n有 O\n",
        "湖/B-LOC 边/I-LOC 有/O\n",
        "湖 0 O\n边 1 O\n有 0 O\n",
        "湖 n B-LOC\n边 n I-LOC\n有 v O\n",
        "湖 B O\n边 E O\n有 S O\n",
        "湖 B-n\n边 E-n\n有 S-v\n",
        "湖 b\n边 e\n有 s\n",
        "湖/b 边/e 有/s\n",
        "1 湖 B\n2 边 E\n3 有 S\n",
    ],
)
@pytest.mark.parametrize("format", [None, "columns", "bmes", "pos"])
def test_character_level_corpus_is_read_correctly_or_rejected(write_file, text, format):
    try:
        sentences = list(read_corpus(write_file(text), format))
    except InputError as error:
        assert ", line " in str(error)
    else:
        assert sentences == [["湖边", "有"]]


@pytest.mark.parametrize(
    "text",
    ["北京 B-LOC\n\n好 O\n。 O\n", "学 v\n而 c\n", "个 M\n只 M\n", "A4 n\n10 m\n纸 n\n", "图1 n\n的 u\n"],
)
def test_columns_parser_accepts_words_that_resemble_characters(write_file, text):
    expected = [sentence.split()[::2] for sentence in text.split("\n\n")]
    assert list(read_corpus(write_file(text), "columns")) == expected
