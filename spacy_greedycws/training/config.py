"""Find a training config, and load it with validated overrides."""

from collections.abc import Iterator, Mapping
from configparser import Error as ConfigSyntaxError
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from spacy.language import DEFAULT_CONFIG
from spacy.util import load_config
from thinc.api import Config, ConfigValidationError

from ..errors import InputError
from ..util.files import FilePath


def find_config(name: FilePath) -> Path:
    """Return the path of the built-in config called `name`, or else `name` if it is a file."""
    package = Path(__file__).parent.parent
    directory = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    for path in directory / f"{name}.cfg", Path(name):
        if path.is_file():
            return path
    names = ", ".join(sorted(path.stem for path in directory.glob("*.cfg")))
    raise InputError(f"config must be a file path or one of {names}, got {str(name)!r}.")


def load_with_overrides(config: FilePath, overrides: Mapping[str, Any]) -> Config:
    """Load `config`, a name or a path, and apply `overrides`, whose keys have the form `section.key`."""
    path = find_config(config)
    with translate_config_errors(config):
        loaded = load_config(path, dict(overrides))
        settings = DEFAULT_CONFIG.merge(load_config(path))
    for key, value in overrides.items():
        _validate_override(settings, key, value)
    return loaded


def _validate_override(settings: Mapping[str, Any], key: str, value: Any) -> None:
    """Reject a `key` that is not in `settings`, or a non-numeric `value` for a numeric setting.

    spaCy validates the arguments of registered functions, but accepts unknown keys in other sections.
    """
    *names, name = key.split(".")
    section = settings
    for part in names:
        section = section[part]
    if name not in section and names[0] != "components" and not any(setting[0] == "@" for setting in section):
        (nearest,) = get_close_matches(name, list(section), 1, cutoff=0) or [name]
        raise InputError(f"The config has no setting {key}. The nearest is {'.'.join([*names, nearest])}.")
    if isinstance(default := section.get(name), int | float) and isinstance(value, str) and value[:1] != "$":
        expected = "true or false" if isinstance(default, bool) else "a number"
        raise InputError(f"The setting {key} must be {expected}, got {value!r}.")


@contextmanager
def translate_config_errors(config: FilePath) -> Iterator[None]:
    """Convert syntax and validation errors to an `InputError` that names `config`."""
    try:
        yield
    except (ConfigValidationError, ConfigSyntaxError) as error:
        details = " ".join(str(error).partition("\n{")[0].split())
        raise InputError(f"{config} or an override of it is wrong: {details}") from error
