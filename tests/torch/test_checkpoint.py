import pytest

import tiny_models
import zlavi
from zlavi_torch import Checkpoint


def test_a_folders_revision_follows_its_weights(tmp_path):
    first = Checkpoint.locate(tiny_models.encoder(tmp_path))
    assert Checkpoint.locate(str(tmp_path)) == first
    assert Checkpoint.locate(tiny_models.encoder(tmp_path, seed=1)) != first


def test_a_missing_model_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for name, message in [
        ("nobody/nothing", "Cannot get the model 'nobody/nothing'"),
        (str(tmp_path / "absent"), "no model folder"),
        (str(tmp_path), "has no config.json"),
    ]:
        with pytest.raises(zlavi.UnavailableError, match=message):
            Checkpoint.locate(name)
