"""From raw text and word lists to a student, with a stand-in teacher. Skipped without the `distil` extra."""

import gzip
import json
import re
from pathlib import Path
from random import Random

import numpy as np
import pytest
import spacy

pytest.importorskip("peft")
pytest.importorskip("pycantonese")

from scripts.distillation import __main__ as commands
from scripts.distillation import corpus, lists, terms, texts
from scripts.distillation.annotation import Annotator, Token
from scripts.distillation.augmentation import AugmentationSettings, EntityAugmenter
from scripts.distillation.drugs import DrugNameGenerator
from scripts.distillation.initial_training import create_standard_examples
from scripts.distillation.labels import read_labels, write_labels
from scripts.distillation.names import NameGenerator, find_predicates, split_address
from scripts.distillation.substitution import INHERITED, AnnotatedSentence, Slot, generate_examples
from spacy_greedycws import InputError, Segmenter, cli
from spacy_greedycws.teacher import Teacher
from spacy_greedycws.teacher.examples import MASKED, STANDARD_HEAD, create_example
from spacy_greedycws.teacher.tags import ORGANIZATION, PERSON, TAG_IDS
from tests.teacher.stand_in_teacher import SENTENCES, make_base, make_teacher
from tests.util import ROOT

CONFIG = ROOT / "configs" / "distil.cfg"
LISTS = {
    "surnames_x": "王\t900\n李\t800",
    "surnames-japanese_x": "山田",
    "givennames_x": "砚松\t3\n建设\t3\n表示\t3",
    "givennames-historical_x": "岚青",
    "givennames-japanese_x": "太郎",
    "givenname-characters_x": "萱",
    "names-transliterated_x": "塔斯克\t2",
    "people_x": "王砚松",
    "places_divisions": "浙江省\n丽水市\n青田县",
    "idioms_x": "画蛇添足\n守株待兔",
    "mixed_cedict": "AA制\n来M",
    "mixed_zhwiktionary": "B站",
    "titles_zhwiki": "王砚松\n青岚沙班\n复方青岚沙班\n松砚镜",
    "titles_zhwiktionary": "松砚镜",
    **{f"{field}_x": "生命起源\t500" for field in ["slang", *terms.FIELD_MIN_COUNTS]},
}


@pytest.fixture(scope="module")
def list_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("lists")
    for name, entries in LISTS.items():
        (directory / f"{name}.txt.gz").write_bytes(gzip.compress(entries.encode()))
    return directory


@pytest.fixture
def text_directory(tmp_path):
    (tmp_path / "text").mkdir()
    files = {
        "news_x": "\n".join(sentence.replace(" ", "") for sentence in SENTENCES),
        "address_x": "浙江省丽水市青田县",
        "science_csl": "不可使用的句子。",
    }
    for name, lines in files.items():
        (tmp_path / "text" / f"{name}.txt").write_text(lines, encoding="utf-8")
    return tmp_path / "text"


def parse_tagged(text):
    return [tuple(token.split("/")) for token in text.split()]


def test_split_address_needs_listed_divisions():
    divisions = dict.fromkeys(["宁波市", "宁波市镇", "镇海区"], 1)
    assert split_address("宁波市镇海区", divisions) == ["宁波市", "镇海区"]
    assert split_address("宁波市海曙区", divisions) is None


def test_read_list_names_missing_list(tmp_path):
    with pytest.raises(InputError, match="idioms_"):
        lists.find_idioms(tmp_path)


def test_lists_keep_words_and_omit_accidental_pairs(list_directory):
    assert lists.find_mixed_words(list_directory) == ["AA制", "B站"]
    idioms = lists.find_idioms(list_directory)
    assert {"守株待兔", "热乎乎", "干干净净"} <= set(idioms) and "遇到困难" not in idioms
    phrases = lists.find_phrases(list_directory, {"原子能", "全国", "国全"})
    assert {"原子能", "全国"} <= set(phrases) and "国全" not in phrases


def test_find_terms_omits_titles_that_name_people(list_directory):
    assert set(terms.find_terms(list_directory)) == {"生命起源", "松砚镜", "青岚沙班", "复方青岚沙班"}


def test_drug_name_generator_recombines_prefixes_and_stems(list_directory):
    generator = DrugNameGenerator(list_directory, Random(0))
    names = {generator.generate_name() for _ in range(20)}
    assert generator.names == {"青岚沙班"}
    assert len(names) > 5 and all(name.startswith("青岚") for name in names)


def test_name_generator_uses_words_as_given_names_except_predicates(list_directory):
    predicates = find_predicates([["他", "表示"]] * 3 + [["加强", "建设"]] * 3)
    generator = NameGenerator(list_directory, predicates, Random(0))
    given_names = {generator.sample_word() for _ in range(200)}
    assert "建设" in given_names and "表示" not in given_names


def test_augment_sentence_replaces_one_span_and_keeps_its_context(list_directory):
    sentence = parse_tagged("那天/NT 他/PN 在/P 青岚/NR-ORG 公司/NN 画蛇添足/VV")
    settings = AugmentationSettings(person=0, pronoun=2, company=0, place=0, drug=0, term=0)

    def augment(settings):
        augmenter = EntityAugmenter([sentence], list_directory, ["守株待兔"], [[("生命", "NN")]], settings)
        return list(augmenter.augment_sentence(sentence))

    people = augment(settings)
    assert len(people) == 2
    assert all(words[0] == sentence[0] and words[1][1] == PERSON for words in people)
    assert all(words[-3:] == sentence[2:5] for words in people)
    company = augment(settings._replace(pronoun=0, company=1))[-1]
    assert company[:3] == sentence[:3] and company[-1] == sentence[-1]
    assert ORGANIZATION in dict(company).values() and "青岚" not in dict(company)


def test_select_sentences_prefers_uncertain_text():
    plain = [f"我们今天在学校学习了{count}个小时。" for count in range(10, 90)]
    unusual = "畴昔佢哋殚残尨茸揸兜捭阖睇嘢。"
    selected = texts.select_sentences([*plain, unusual], 0.25, Segmenter.load())
    assert selected[0] == unusual and 20 <= len(selected) <= 23


def test_read_sources_omits_held_out_lines_and_files(text_directory):
    sources = texts.read_sources(text_directory, {"*_csl.*": 0}, {"news_x.txt": [1, 4]})
    assert sources == {"address_x.txt": ["浙江省丽水市青田县"], "news_x.txt": ["研究生命的起源。"]}


def test_create_standard_examples_masks_implausible_word(list_directory):
    words = ["我们", "看见", "誉道", "了"]
    (example,) = create_standard_examples(lambda _: words, ["".join(words)], list_directory, Random(0))
    assert example.gap_targets[1:-1, STANDARD_HEAD].tolist() == [0, 1, 0, MASKED, MASKED, MASKED]


def test_annotate_sentence_finds_people_and_masks_split_names(list_directory):
    rows = [
        ("王砚松", "NR", "PERSON"),
        ("问", "VV", ""),
        ("李", "NR", ""),
        ("建设", "NN", ""),
        ("。", "PU", ""),
    ]
    tokens = [Token(*row) for row in rows]
    example, slots = Annotator([tokens] * 2, list_directory).annotate_sentence(tokens, is_narrative=True)
    assert slots == [Slot(0, 3, PERSON)]
    assert example.gap_targets[1:-1, 0].tolist() == [0, 0, INHERITED, INHERITED, MASKED, MASKED, MASKED]
    assert example.tag_ids.tolist() == [*[TAG_IDS[PERSON]] * 3, TAG_IDS["VV"], *[MASKED] * 3, TAG_IDS["PU"]]


def test_generate_examples_splices_name_between_inherited_targets():
    example = create_example(["问", "他", "好"], [], ["VV", "PN", "VA"])
    example.gap_targets[:] = INHERITED
    sentences = [AnnotatedSentence(example, [Slot(1, 2, PERSON)])] * 20
    examples = generate_examples(sentences, [np.zeros((4, 2))] * 20, lambda tag: [("王松", tag)])
    by_text = {example.text: example for example in examples}
    assert by_text.keys() == {"问他好", "问王松好"}
    assert by_text["问王松好"].gap_targets[:, 1].tolist() == [0.5, 1, 0, 1, 0.5]
    assert by_text["问王松好"].tag_ids.tolist() == [TAG_IDS[tag] for tag in ("VV", PERSON, PERSON, "VA")]


def test_labels_round_trip_for_same_text_and_teacher(tmp_path):
    sentences = [parse_tagged("我们/PN 去/VV 北京/NR-LOC"), [("𠮷田", PERSON), (" ", "X"), ("去", "VV")]]
    labelled = {"".join(word for word, _ in sentence): sentence for sentence in sentences}
    sources = {"a": ["没有标注", *labelled], "empty": []}
    labels = {"a": labelled, "empty": {}}
    write_labels(tmp_path / "labels.npz", labels, sources, "teacher")
    assert read_labels(tmp_path / "labels.npz", sources, "teacher") == labels
    assert read_labels(tmp_path / "labels.npz", sources, "another teacher") == {}
    assert read_labels(tmp_path / "labels.npz", {"a": list(labelled)}, "teacher") == {}


def test_stored_labels_are_under_6_mb():
    assert commands.STORED_LABELS.stat().st_size < 6e6


def test_train_teacher_writes_teacher_with_tags(list_directory, text_directory, tmp_path, monkeypatch):
    nlp = spacy.blank("zh")
    nlp.add_pipe("attribute_ruler").add([[{}]], {"TAG": "NN"})
    monkeypatch.setattr(commands, "load_tagger", lambda name: nlp)
    monkeypatch.setattr(commands, "load_pkuseg", lambda: (Segmenter.load().cut, {"原子能"}))
    monkeypatch.setattr(commands, "create_cantonese_examples", lambda *_: [])
    base = Path(make_base(tmp_path / "base", "".join(SENTENCES))).as_posix()
    recipe = CONFIG.read_text(encoding="utf-8").replace("layers = 8", "layers = 1")
    recipe = re.sub("google-bert/[a-z-]+", base, recipe.replace("companies = 400", "companies = 4"))
    (tmp_path / "recipe.cfg").write_text(recipe, encoding="utf-8")
    (tmp_path / "gold.txt").write_text("\n".join(SENTENCES), encoding="utf-8")
    record = {"text": "柳澄来了", "words": ["柳澄", "来", "了"], "entities": [[0, 2, "PER"]]}
    (tmp_path / "names.jsonl").write_text(json.dumps(record), encoding="utf-8")
    paths = (
        tmp_path / "recipe.cfg",
        text_directory,
        list_directory,
        tmp_path / "gold.txt",
        tmp_path / "teacher",
    )
    commands.train_teacher(*paths, names=str(tmp_path / "names.jsonl"))
    teacher = Teacher(directory=tmp_path / "teacher")
    assert teacher.network.has_tags
    assert teacher.fingerprint != Teacher(directory=tmp_path / "teacher" / "initial").fingerprint
    assert teacher.standard.decode_words("原子能", np.ones((4, 2))) == ["原子能"]


def test_recipe_trains_student_on_teacher_labels(list_directory, text_directory, tmp_path, monkeypatch):
    monkeypatch.setattr(commands, "read_cantonese", lambda: [["佢", "喺", "屋企"]])
    monkeypatch.setattr(corpus, "read_cedict", lambda: {"生命"})
    monkeypatch.setattr(corpus, "read_jieba", lambda: {"起源": lists.Entry(9, "n")})
    monkeypatch.chdir(tmp_path)
    teacher, output = str(make_teacher(tmp_path)), Path("corpus/distil")
    commands.label_corpus(CONFIG, text_directory, list_directory, output, teacher)
    written = "".join((output / f"{part}.txt").read_text("utf-8") for part in ("train", "dev"))
    assert {*SENTENCES, "浙江省 丽水市 青田县", "佢 喺 屋企"} <= set(written.splitlines())
    assert "句子" not in written

    monkeypatch.delattr(Teacher, "predict_sequences")  # the stored labels suffice
    stored = output / commands.STORED_LABELS.name
    commands.label_corpus(CONFIG, text_directory, list_directory, Path("rebuilt"), teacher, stored)
    assert Path("rebuilt/train.txt").read_bytes() == (output / "train.txt").read_bytes()

    files = ["corpus/distil/train.txt", "--dev", "corpus/distil/dev.txt"]
    assert cli.run_command(["train", *files, "--config", str(CONFIG), "--output", "student"]) == 0
    student = Segmenter.load("student")
    assert student.model.contains_word("畫蛇添足") and student.cut("AA制") == ["AA制"]
