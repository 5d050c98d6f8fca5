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
