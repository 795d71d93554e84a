"""Loading the teacher's base model, with a mock hub on loopback. Skipped without the `teacher` extra."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

pytest.importorskip("peft")

import huggingface_hub
import safetensors.torch
import torch
import transformers
from huggingface_hub import constants

from spacy_greedycws import ModelError
from spacy_greedycws.teacher import Teacher, download
from spacy_greedycws.teacher.model import BUNDLED_TEACHER_DIRECTORY
from spacy_greedycws.teacher.network import SETTINGS_FILE, GapNetwork
from spacy_greedycws.teacher.standard import PHRASES_FILE
from tests.teacher.stand_in_teacher import make_base

((PINNED_NAME, PINNED_REVISION),) = download.PINNED_REVISIONS.items()
WEIGHT = "encoder.layer.0.output.dense.weight"


class HubHandler(BaseHTTPRequestHandler):
    """Serve the files of `server.directory`. `server.fault` names a failure to simulate."""

    def do_HEAD(self):
        server = self.server
        server.request_paths.append(self.path)
        path = server.directory / self.path.rpartition("/")[2]
        if server.fault == "no response":
            server.stopped.wait()
            return
        content = path.read_bytes() if path.exists() else b""
        self.send_response(503 if server.fault == "unavailable" else 200 if content else 404)
        if not content:
            self.send_header("X-Error-Code", "EntryNotFound")
        if server.fault != "not a hub":
            self.send_header("X-Repo-Commit", "0" * 40 if server.fault == "revision" else PINNED_REVISION)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            is_partial = server.fault in ("truncated", "stalled") and path.suffix == ".safetensors"
            self.wfile.write(content[:100] if is_partial else content)
            if is_partial and server.fault == "stalled":
                server.stopped.wait()

    do_GET = do_HEAD

    def log_message(self, *arguments):
        pass


@pytest.fixture
def base(tmp_path):
    make_base(tmp_path / "base", "研究生命")
    return tmp_path / "base"


@pytest.fixture(autouse=True)
def hub(base, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), HubHandler)
    server.directory, server.fault, server.request_paths, server.stopped = base, None, [], threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    endpoint, get_address_info = f"http://127.0.0.1:{server.server_port}", socket.getaddrinfo

    def resolve_mock_only(host, port, *arguments, **keywords):
        if (host, port) != server.server_address:
            pytest.fail(f"expected a connection to the mock, got {host}:{port}")
        return get_address_info(host, port, *arguments, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_mock_only)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, value in {
        "ENDPOINT": endpoint,
        "HUGGINGFACE_CO_URL_TEMPLATE": endpoint + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "cache"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_TELEMETRY": True,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        "HF_HUB_ETAG_TIMEOUT": 10**10,  # our timeout must not depend on the environment
        "HF_HUB_DOWNLOAD_TIMEOUT": 10**10,
    }.items():
        monkeypatch.setattr(constants, name, value)
    huggingface_hub.close_session()
    yield server
    huggingface_hub.close_session()
    server.stopped.set()
    server.shutdown()
    server.server_close()


def save_teacher(base, directory, has_checksum=True):
    GapNetwork(str(base), layers=1, rank=2).save(directory)
    (BUNDLED_TEACHER_DIRECTORY / PHRASES_FILE).copy_into(directory)
    if not has_checksum:
        (directory / SETTINGS_FILE).write_text(json.dumps({"base": str(base), "layers": 1, "rank": 2}))
    return directory


def update_weights(base, update):
    weights = safetensors.torch.load_file(base / "model.safetensors")
    update(weights)
    safetensors.torch.save_file(weights, base / "updated", {"format": "pt"})
    (base / "updated").replace(base / "model.safetensors")


@pytest.mark.parametrize(("name", "revision"), [(PINNED_NAME, PINNED_REVISION), ("other/bert", "main")])
def test_base_is_downloaded_once_then_loaded_without_requests(hub, tmp_path, capsys, name, revision):
    directory = save_teacher(name, tmp_path / "teacher")
    assert f"Downloading model.safetensors of {name}" in capsys.readouterr().err
    assert {path.rpartition("/")[0] for path in hub.request_paths} == {f"/{name}/resolve/{revision}"}
    assert json.loads((directory / SETTINGS_FILE).read_bytes())["revision"] == PINNED_REVISION
    hub.request_paths.clear()
    assert "".join(Teacher(directory=directory).cut(["研究生命"])[0]) == "研究生命"
    download.load_base_model(name, 1)
    assert hub.request_paths == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("no response", "timed out"),
        ("stalled", "timed out"),
        ("truncated", "complete message body"),
        ("unavailable", "503"),
        ("not a hub", "expected revision"),
        ("revision", "expected revision"),
    ],
)
def test_failed_download_names_endpoint_and_can_be_retried(hub, base, tmp_path, monkeypatch, fault, cause):
    hub.fault = fault
    with monkeypatch.context() as patch, pytest.raises(ModelError, match=f"{cause}.*HF_ENDPOINT"):
        if cause == "timed out":
            patch.setattr(download, "TIMEOUT_SECONDS", 0.5)
        Teacher()
    assert not [path for path in tmp_path.glob("cache/**/*") if path.suffix in (".safetensors", ".partial")]
    hub.fault = None
    assert (
        download.load_base_model(PINNED_NAME, 1).checksum == download.load_base_model(str(base), 1).checksum
    )


@pytest.mark.parametrize("has_checksum", [True, False])
@pytest.mark.parametrize(
    ("update", "message"),
    [
        (lambda weights: weights.pop(WEIGHT), f"missing, such as {WEIGHT}"),
        (lambda weights: weights.update({WEIGHT: torch.ones(3, 3)}), r"shape \(32, 32\), got \(3, 3\)"),
    ],
)
def test_teacher_rejects_missing_or_misshapen_weight(base, tmp_path, has_checksum, update, message):
    directory = save_teacher(base, tmp_path / "teacher", has_checksum)
    Teacher(directory=directory)
    update_weights(base, update)
    with pytest.raises(ModelError, match=message):
        Teacher(directory=directory)


def test_teacher_rejects_different_weights_of_same_shape(base, tmp_path):
    directory = save_teacher(base, tmp_path / "teacher")
    update_weights(base, lambda weights: weights[WEIGHT][0, 0].add_(0.01))
    with pytest.raises(ModelError, match="expected checksum"):
        Teacher(directory=directory)


def test_teacher_rejects_different_vocabulary(base, tmp_path):
    with pytest.raises(ModelError, match="expected checksum"):
        Teacher(make_base(tmp_path / "other", "我们喜欢"), save_teacher(base, tmp_path / "teacher"))


def test_teacher_without_checksum_rejects_base_of_other_width(base, tmp_path):
    directory = save_teacher(base, tmp_path / "teacher", has_checksum=False)
    config = transformers.BertConfig.from_pretrained(base, hidden_size=16)
    transformers.BertModel(config).save_pretrained(base)
    with pytest.raises(ModelError, match=r"adapters\.safetensors has no .* of shape \(2, 16\)"):
        Teacher(directory=directory)


@pytest.mark.parametrize("file_name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_load_base_model_rejects_corrupt_or_missing_file(base, file_name):
    (base / file_name).write_text("{")
    with pytest.raises(ModelError, match="Cannot open the base model"):
        download.load_base_model(str(base), 1)
    (base / file_name).unlink()
    with pytest.raises(ModelError, match="has no"):
        download.load_base_model(str(base), 1)


def test_bundled_teacher_records_revision_and_checksum():
    settings = json.loads((BUNDLED_TEACHER_DIRECTORY / SETTINGS_FILE).read_bytes())
    assert (settings["base"], settings["revision"]) == (PINNED_NAME, PINNED_REVISION)
    assert len(settings["base_checksum"]) == 64
