"""Open the teacher's base model from a directory, the Hugging Face cache or the hub, and verify it."""

import hashlib
import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

import huggingface_hub
import torch
import transformers
from huggingface_hub import constants
from huggingface_hub.errors import RemoteEntryNotFoundError
from huggingface_hub.file_download import repo_folder_name
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status
from tqdm import tqdm

from ..errors import ModelError, Parameter
from ..util.files import open_atomic_writer

PINNED_REVISIONS = {"google-bert/bert-base-chinese": "8f23c25b06e129b6c986331a13d8d025a92cf0ea"}
TIMEOUT_SECONDS = 15  # without a response or without data; the whole download may take longer
# The base needs one file of each group. The first one that exists is used.
_REQUIRED_FILES = (
    ("config.json",),
    ("vocab.txt", "tokenizer.json"),
    ("model.safetensors", "pytorch_model.bin"),
)
_COMMIT_HASH = re.compile(r"[0-9a-f]{40}")
_DIRECTORY_HINT = Parameter("base"), " a directory with its config.json, vocab.txt and model.safetensors."


class BaseModel(NamedTuple):
    tokenizer: transformers.BertTokenizer
    encoder: transformers.BertModel
    revision: str | None  # the commit hash on the hub, or None for a directory
    checksum: str


def load_base_model(
    base: str, layer_count: int, revision: str | None = None, expected_checksum: str | None = None
) -> BaseModel:
    """Load the first `layer_count` layers of `base`, a directory or a hub name. Only a cache miss downloads.

    `revision` defaults to the pinned one, or to "main". Raise `ModelError` if a weight is missing or has the
    wrong shape, or if `expected_checksum` is given and differs.
    """
    if Path(base).is_dir():
        directory, revision = Path(base), None
    else:
        directory = _fetch_snapshot(base, revision or PINNED_REVISIONS.get(base, "main"))
        revision = directory.name
    tokenizer, encoder = _load_directory(directory, layer_count)
    checksum = _compute_checksum(tokenizer, encoder)
    if expected_checksum not in (None, checksum):
        raise create_mismatch_error(directory, f"expected checksum {expected_checksum}, got {checksum}")
    return BaseModel(tokenizer, encoder, revision, checksum)


def create_mismatch_error(base: str | Path, cause: str) -> ModelError:
    return ModelError(
        f"{base} does not match the teacher: {cause}. Pass as ",
        Parameter("base"),
        " an unmodified copy of the model that the teacher was trained on.",
    )


def _load_directory(
    directory: Path, layer_count: int
) -> tuple[transformers.BertTokenizer, transformers.BertModel]:
    # Transformers would use a default config or an empty vocabulary in place of a missing file.
    for file_names in _REQUIRED_FILES:
        if not any((directory / file_name).is_file() for file_name in file_names):
            raise ModelError(f"The base model {directory} has no {file_names[0]}. Pass as ", *_DIRECTORY_HINT)
    # Transformers would log a warning for each weight of the unused layers. Missing ones are checked below.
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        tokenizer = transformers.BertTokenizer.from_pretrained(directory, local_files_only=True)
        encoder, report = transformers.BertModel.from_pretrained(
            directory,
            num_hidden_layers=layer_count,
            add_pooling_layer=False,
            attention_probs_dropout_prob=0.0,
            local_files_only=True,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    except Exception as error:  # Transformers, PyTorch and safetensors each raise many types
        raise ModelError(
            f"Cannot open the base model {directory}: {_summarize_error(error)} Pass as ", *_DIRECTORY_HINT
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)
    if missing := report["missing_keys"]:
        raise create_mismatch_error(directory, f"{len(missing)} weights are missing, such as {min(missing)}")
    if mismatched := report["mismatched_keys"]:
        name, actual, expected = min(mismatched)
        raise create_mismatch_error(
            directory, f"{name} must have shape {tuple(expected)}, got {tuple(actual)}"
        )
    if len(tokenizer) > (max_size := encoder.config.vocab_size):
        raise create_mismatch_error(directory, f"expected at most {max_size} tokens, got {len(tokenizer)}")
    return tokenizer, encoder


def _compute_checksum(tokenizer: transformers.BertTokenizer, encoder: transformers.BertModel) -> str:
    """Hash the loaded weights, character ids and architecture, independently of their file format."""
    character_ids = sorted(item for item in tokenizer.get_vocab().items() if len(item[0].strip()) == 1)
    architecture = encoder.config.num_attention_heads, encoder.config.hidden_act
    digest = hashlib.sha256(json.dumps([character_ids, architecture]).encode())
    for _, weight in sorted(encoder.named_parameters()):
        digest.update(weight.detach().to("cpu", torch.float32).contiguous().numpy())
    return digest.hexdigest()


def _fetch_snapshot(name: str, revision: str) -> Path:
    """Return the cache directory of `revision` of the hub model `name`, after downloading missing files."""
    try:
        paths = [
            _find_cached_file(name, revision, file_names) or _download_file(name, revision, file_names)
            for file_names in _REQUIRED_FILES
        ]
    except Exception as error:  # the hub's client and its HTTP library each raise many types
        raise ModelError(
            f"{name} is not a directory, and its download from {constants.ENDPOINT} failed: "
            f"{_summarize_error(error)} Set the environment variable HF_ENDPOINT to a mirror of the hub, "
            "or pass as ",
            *_DIRECTORY_HINT,
        ) from error
    return paths[-1].parent


def _find_cached_file(name: str, revision: str, file_names: tuple[str, ...]) -> Path | None:
    paths = (huggingface_hub.try_to_load_from_cache(name, file, revision=revision) for file in file_names)
    return next((Path(path) for path in paths if isinstance(path, str)), None)


def _download_file(name: str, revision: str, file_names: tuple[str, ...]) -> Path:
    """Download the first of `file_names` that the hub has into the hub's cache, and return its path.

    `hf_hub_download` cannot be given a timeout: the environment overrides its argument, and it then retries
    for minutes with a fixed one.
    """
    url = huggingface_hub.hf_hub_url(name, file_names[0], revision=revision)
    try:
        metadata = huggingface_hub.get_hf_file_metadata(url, timeout=TIMEOUT_SECONDS)
    except RemoteEntryNotFoundError:
        if len(file_names) == 1:
            raise
        return _download_file(name, revision, file_names[1:])
    commit_hash, is_pinned = metadata.commit_hash or "", bool(_COMMIT_HASH.fullmatch(revision))
    if not _COMMIT_HASH.fullmatch(commit_hash) or (is_pinned and commit_hash != revision):
        raise ValueError(f"expected revision {revision}, got {metadata.commit_hash!r}")
    repository = Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=name, repo_type="model"))
    path = repository / "snapshots" / commit_hash / file_names[0]
    path.parent.mkdir(parents=True, exist_ok=True)
    print(f"Downloading {path.name} of {name} from {constants.ENDPOINT}, once.", file=sys.stderr)
    session = huggingface_hub.get_session()
    with session.stream("GET", url, headers=build_hf_headers(), timeout=TIMEOUT_SECONDS) as response:
        hf_raise_for_status(response)
        with (
            open_atomic_writer(path) as file,
            tqdm(total=metadata.size, unit="B", unit_scale=True, leave=False, disable=None) as progress,
        ):
            for chunk in response.iter_bytes():
                progress.update(file.write(chunk))
            if metadata.size not in (None, file.tell()):
                raise ValueError(f"expected {metadata.size} bytes of {path.name}, got {file.tell()}")
    if not is_pinned:
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs" / revision).write_text(commit_hash)
    return path


def _summarize_error(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).partition("\n")[0].rstrip(".") + "."
