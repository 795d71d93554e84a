"""Commands run in this process, except in tests of process-level behaviour."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from spacy_greedycws import Segmenter
from spacy_greedycws.cli import app, run_command
from spacy_greedycws.core.model import UntrainedModel

COMMAND = [sys.executable, "-m", "spacy_greedycws"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file("文本.txt", "我们喜欢音乐。\n\n你 Tiny Lamp\n")
    write_file("gold.txt", "我们 喜欢 音乐 。\n")


def write_file(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))


@pytest.fixture
def get_output(capsys):
    def get_output(command):
        assert run_command(command.split()) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return get_output


WORDS = "我们 喜欢 音乐 。\n\n你 Tiny Lamp\n"


def test_cut_writes_one_line_per_input_line(get_output):
    assert get_output("cut 文本.txt 文本.txt") == WORDS * 2
    assert get_output(r"cut 文本.txt --delimiter \t") == WORDS.replace(" ", "\t")


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_cut_reads_windows_files(get_output, encoding):
    write_file(
        "a.txt", "我们喜欢音乐。 \r\n\r\n你 Tiny Lamp", "utf-8-sig" if encoding == "utf-8" else encoding
    )
    assert get_output(f"cut a.txt --encoding {encoding} --output b.txt") == ""
    assert Path("b.txt").read_bytes() == WORDS.encode()


def test_cut_preserves_order_with_threads(get_output):
    write_file("a.txt", "".join(f"{i}，我们喜欢音乐\n" for i in range(5000)) + "长" * 50_000 + "\n好\n")
    assert get_output("cut a.txt --threads 5") == get_output("cut a.txt --threads 1")


def test_cut_jsonl_is_lossless(get_output):
    lines = [" 我们\t喜欢\u2028音乐\r😀 ", "", '"\\']
    write_file("a.txt", "\n".join(lines))
    records = [json.loads(line) for line in get_output("cut a.txt --jsonl").split("\n")[:-1]]
    assert ["".join(record["words"]) for record in records] == lines
    for record in records:
        assert [record["text"][start:end] for start, end in record["offsets"]] == record["words"]


def test_cut_applies_dictionaries_and_stop_words(get_output):
    write_file("names.txt", "\ufeff喜欢音乐\r\n\r\n")
    write_file("jieba.txt", "喜欢音乐 10 v\n", "gbk")
    write_file("stop.txt", "\ufeff我们 \r\n。")
    assert get_output("cut 文本.txt --dict names.txt --stop-words stop.txt") == "喜欢音乐\n\n你 Tiny Lamp\n"
    assert "喜欢音乐" in get_output("cut 文本.txt --dict jieba.txt --dict-format jieba --dict-encoding gbk")
    search_command = "cut 文本.txt --dict names.txt --stop-words stop.txt --search"
    assert sorted(get_output(search_command).split("\n")[0].split()) == ["喜欢", "喜欢音乐", "音乐"]
    record = json.loads(get_output(f"{search_command} --jsonl").split("\n")[0])
    assert sorted(record["offsets"]) == [[2, 4], [2, 6], [4, 6]]


def test_cut_concatenates_or_mirrors_directory(get_output):
    write_file("texts/b.txt", "我们喜欢")
    write_file("texts/a/c.TXT", "音乐。")
    write_file("texts/cover.jpg", "图", "gbk")
    assert get_output("cut texts") == "音乐 。\n我们 喜欢\n"
    for _ in range(2):  # the second run must not read the outputs as inputs
        get_output("cut texts --output-dir texts/out")
    results = {path.as_posix(): path.read_text("utf-8") for path in Path("texts/out").rglob("*.*")}
    assert results == {"texts/out/a/c.TXT": "音乐 。\n", "texts/out/b.txt": "我们 喜欢\n"}


def test_explain_reports_stage_of_each_gap(get_output):
    write_file("names.txt", "音乐\n")
    lines = get_output("explain 音乐。 --dict names.txt").splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        "音乐 | 。",
        "1 join user word 音乐",
        "2 cut rule 乐 | 。",
    ]
    assert json.loads(get_output("explain 12 --json")) == [{"offset": 1, "cut": False, "reason": "rule"}]


def test_convert_round_trips_docbin(get_output):
    write_file("tagged.txt", "我們/r 喜歡/v\n", "big5")
    get_output("convert tagged.txt a.spacy --format pos --encoding big5")
    assert get_output("convert a.spacy") == "我們 喜歡\n"


def test_evaluate_scores_model(get_output):
    assert json.loads(get_output("evaluate gold.txt --json"))["f1"] == 1
    Segmenter(UntrainedModel()).save("untrained")
    scores = json.loads(get_output("evaluate gold.txt --json --model untrained"))
    assert (scores["precision"], scores["recall"], scores["oov_rate"]) == (1 / 7, 1 / 4, 1)


def test_evaluate_escapes_predicted_text_in_report(get_output):
    write_file("gold.txt", "我们 喜欢 <script>alert(1)</script>\n")
    write_file("<b>.txt", "\n我们喜欢 <script> alert(1)</script>\n")
    write_file("known.txt", "我们\n")
    table = get_output("evaluate gold.txt --predicted <b>.txt --known-words known.txt --report r.html")
    assert "OOV rate 66.67%" in " ".join(table.split())
    page = Path("r.html").read_text("utf-8")
    assert "<span>我们</span><span>喜欢</span>" in page and "<span>我们喜欢</span>" in page
    assert "&lt;script&gt;" in page and "<script" not in page and "<b>.txt" not in page


def test_evaluate_writes_crossings_report_to_stdout(get_output):
    write_file("gold.txt", "他 在 研究 生命 的 起源\n")
    write_file("predicted.txt", "他 在 研究生 命 的 起源\n")
    page = get_output("evaluate gold.txt -p predicted.txt --report -")
    assert "他在<b>研究生命</b>的起源" in page and "<dd>166.67</dd>" in page
    assert page.rstrip().endswith("</html>") and not os.path.exists("-")


def test_evaluate_limits_text_mismatches(capsys):
    command = ["evaluate", "gold.txt", "-p", "predicted.txt", "--json", "--report", "r.html"]
    write_file("gold.txt", "他 说 “\n你 好 ”\n")
    write_file("predicted.txt", "他 说\n“ 你 好 ”\n")
    assert run_command(command) == 0
    output = capsys.readouterr()
    assert json.loads(output.out)["recall"] == 5 / 6 and "2 of 2 sentences differ" in output.err
    write_file("gold.txt", "他 说 。\n" * 50)
    write_file("predicted.txt", "他 说\n" * 50)
    assert run_command(command) == 1
    assert "50 of 50 sentences differ" in capsys.readouterr().err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a Linux shell")
@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ("cut <&-", "Cannot read standard input: it is closed"),
        ("evaluate gold.txt >&-", "standard output: it is closed"),
        ("convert gold.txt >/dev/full", "standard output: No space left on device"),
    ],
)
def test_main_reports_stream_error_in_one_line(arguments, error):
    result = subprocess.run(["sh", "-c", f'"$@" {arguments}', "sh", *COMMAND], capture_output=True, text=True)
    assert error in result.stderr and (result.stderr.count("\n"), result.returncode) == (1, 1)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("cut missing.txt -o old.txt", "Cannot read missing.txt"),
        (
            "cut 文本.txt gbk.txt -o old.txt",
            "gbk.txt, line 1: the text is not UTF-8. Set --encoding to gb18030",
        ),
        ("cut 文本.txt --dict gbk.txt", "gbk.txt, line 1: the text is not UTF-8. Set --dict-encoding to"),
        ("cut 文本.txt --stop-words gbk.txt", "Set --dict-encoding to"),
        ("keywords 文本.txt --idf gbk.txt", "Set --dict-encoding to"),
        ("keywords gbk.txt", "Set --encoding to"),
        ("cut 文本.txt -o ./文本.txt", "is also an input"),
        ("cut 文本.txt --dict old.txt -o old.txt", "is also an input"),
        ("cut . --output-dir .", "is also an input"),
        ("cut 文本.txt 文本.txt --output-dir out", "have the same output"),
        ("cut 文本.txt -o nowhere/a.txt", "nowhere/a.txt: No such file"),
        ("cut empty", "has no .txt files"),
        ("cut 文本.txt --model nowhere", "nowhere is not a directory"),
        ("cut 文本.txt --model empty", "empty has no segmenter.npz"),
        ("cut --colour", "--colour"),
        ("convert gold.txt gold.txt", "is also an input"),
        ("convert tagged.txt old.txt", "--format pos"),
        ("convert gold.txt a.conllu", "Write to a .spacy or a .txt file"),
        ("evaluate tagged.txt", "--format pos"),
        ("evaluate gold.txt -p tagged.txt", "--predicted-format pos"),
        ("evaluate gold.txt -p old.txt", "old.txt, line 2: the text has '我们喜爱' where gold.txt, line 1"),
        ("evaluate gold.txt -p 文本.txt", "文本.txt, line 3: gold.txt has ended"),
        ("evaluate 文本.txt -p gold.txt", "nothing for line 3 of 文本.txt"),
        ("evaluate gold.txt --report gold.txt", "is also an input"),
        ("evaluate gold.txt -m model --report model/segmenter.npz", "is also an input"),
        ("evaluate gold.txt --report - --json", "both go to standard output"),
        ("evaluate - -p -", "named twice"),
        ("evaluate gold.txt --known-words gbk.txt", "--dict-encoding"),
        ("evaluate gold.txt --known-words tagged.txt", "--known-format pos"),
    ],
)
def test_run_command_reports_error_without_modifying_files(capsys, command, message):
    write_file("gbk.txt", "研究生命", "gbk")
    write_file("tagged.txt", "我们/r 喜欢/v\n")
    write_file("old.txt", "\n我们 喜爱\n")
    os.mkdir("empty")
    Segmenter(UntrainedModel()).save("model")
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert run_command(command.split()) != 0
    error = capsys.readouterr().err
    assert message in error and error.count("\n") == 1
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


@pytest.mark.parametrize("name", [c.callback.__name__.replace("_", "-") for c in app.registered_commands])
def test_help_contains_example(get_output, name):
    assert f"greedycws {name} " in get_output(f"{name} --help").partition("\n")[2]


def test_cut_streams_utf8_without_importing_spacy():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONPROFILEIMPORTTIME": "1"}
    with open("imports", "wb") as imports:
        pipes = {**PIPES, "stderr": imports}
        with subprocess.Popen([*COMMAND, "cut"], env=environment, bufsize=0, **pipes) as process:
            for _ in range(2):
                process.stdin.write("我们喜欢\n".encode())
                assert select.select([process.stdout], [], [], 60)[0]
                assert process.stdout.readline().decode() == "我们 喜欢\n"
    imported = Path("imports").read_text().split()
    assert "numpy" in imported and not {"spacy", "thinc"} & set(imported)


def test_cut_exits_silently_on_broken_pipe():
    write_file("a.txt", "我们喜欢音乐\n" * 100_000)
    with subprocess.Popen([*COMMAND, "cut", "a.txt"], **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_cut_removes_partial_output_on_signal(signal_number):
    os.mkdir("out")
    with subprocess.Popen(
        [*COMMAND, "cut", "-o", "out/a.txt"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
        **PIPES,
    ) as process:
        while not os.listdir("out") and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal_number)
        assert (process.stderr.read(), process.wait()) == (b"", 128 + signal_number)
    assert not os.listdir("out")


def test_cut_shows_progress_on_terminal():
    termios = pytest.importorskip("termios")
    reader_descriptor, terminal_descriptor = os.openpty()
    size = (24).to_bytes(2, sys.byteorder) + (80).to_bytes(2, sys.byteorder) + bytes(4)
    pytest.importorskip("fcntl").ioctl(terminal_descriptor, termios.TIOCSWINSZ, size)
    result = subprocess.run(
        [*COMMAND, "cut", "文本.txt"], stdout=subprocess.PIPE, stderr=terminal_descriptor, check=True
    )
    assert result.stdout.decode() == WORDS
    assert select.select([reader_descriptor], [], [], 5)[0] and b"%" in os.read(reader_descriptor, 1000)
    os.close(reader_descriptor)
    os.close(terminal_descriptor)
