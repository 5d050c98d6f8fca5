import shutil

import pytest

from synthesis import random_dalle


@pytest.fixture(scope="session")
def stable_diffusion(tmp_path_factory):
    from synthesis import random_diffusers  # zlavi-dalle-mini is tested without diffusers.

    return random_diffusers.save_stable_diffusion(tmp_path_factory.mktemp("stable-diffusion"))


@pytest.fixture
def dalle(tmp_path, monkeypatch):
    from zlavi_dalle_mini.library import models

    monkeypatch.setattr(models.vqgan_detokenizer, "Decoder", random_dalle.small_pixel_decoder)
    (tmp_path / "dalle").mkdir()
    return random_dalle.save_dalle(tmp_path / "dalle")


@pytest.fixture
def offline_hub(tmp_path, monkeypatch):
    """Cut the hub off, and give a function that puts a folder in its cache as if downloaded."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))

    def add(name, folder):
        repository, commit = tmp_path / "hub" / f"models/{name}".replace("/", "--"), "a" * 40
        (repository / "refs").mkdir(parents=True)
        (repository / "refs" / "main").write_text(commit)
        return shutil.copytree(folder, repository / "snapshots" / commit)

    return add
