"""spaCy's own checks accept each config. Unlike training, they require every default to be explicit."""

import pytest
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data

from tests.util import ROOT

PATHS = {
    "paths.train": str(ROOT / "assets" / "training" / "sample_training.utf8"),
    "paths.dev": str(ROOT / "assets" / "gold" / "sample_test_gold.utf8"),
}


@pytest.mark.parametrize("config", sorted(ROOT.glob("configs/*.cfg")), ids=lambda path: path.stem)
def test_spacy_debug_config_accepts_config(config, capsys):
    debug_config(config, overrides=PATHS)
    assert "Config is valid" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["cascade", "finetune", "morphemes", "paper"])
def test_spacy_debug_data_accepts_config(name, capsys):
    debug_data(ROOT / "configs" / f"{name}.cfg", config_overrides=PATHS, silent=False)
    assert "No overlap between training and evaluation data" in capsys.readouterr().out
