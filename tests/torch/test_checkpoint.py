import io
import json
import shutil
import socket
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import pytest
import transformers

import tiny_models
import zlavi
from zlavi_torch import Checkpoint, Model

NAME = "someone/encoder"


class Recorded(zlavi.Progress):
    def __init__(self, hub):
        self.hub = hub
        self.notices = []
        self.steps = Counter()

    def notice(self, message):
        self.notices.append((message, self.hub.downloads))

    @contextmanager
    def track(self, description, total):
        yield lambda steps: self.steps.update({(description, total): steps})


@pytest.fixture
def served(hub, tmp_path):
    hub.models[NAME] = tiny_models.encoder(tmp_path)
    return tmp_path


def load(name=NAME):
    model = tiny_models.joined(Model(name))
    return model.tokenizer, model.load(transformers.AutoModel)


def test_a_folders_revision_follows_its_weights(tmp_path):
    first = Checkpoint.locate(tiny_models.encoder(tmp_path))
    assert Checkpoint.locate(str(tmp_path)) == first
    assert Checkpoint.locate(tiny_models.encoder(tmp_path, seed=1)) != first


def test_a_missing_model_is_explained(hub, served, monkeypatch):
    empty = served / "empty"
    empty.mkdir()
    (empty / "README.md").touch()
    hub.models |= {"someone/empty": empty, "someone/gated": served}
    hub.gated.add("someone/gated")
    for name, message in [
        ("nobody/nothing", "Cannot get the model 'nobody/nothing': it is neither a folder nor on"),
        ("no such name!", "neither a folder nor on the hub"),
        ("someone/gated", "it is gated. Accept its terms"),
        ("someone/empty", "has no config.json"),
        (str(served / "absent"), "no model folder"),
        (str(empty), "has no config.json"),
    ]:
        with pytest.raises(zlavi.UnavailableError, match=message):
            Checkpoint.locate(name).folder()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(zlavi.UnavailableError, match="not on disk, and HF_HUB_OFFLINE is set"):
        Checkpoint.locate(NAME)


@pytest.mark.parametrize(("listens", "reason"), [(False, "refused"), (True, "no answer within")])
def test_an_unreachable_hub_is_given_up_at_once(hub, monkeypatch, listens, reason):
    monkeypatch.setattr("zlavi_torch.hub._SECONDS_TO_ANSWER", 1)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: pytest.fail("waits"))
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        address = f"http://127.0.0.1:{port.getsockname()[1]}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        with pytest.raises(zlavi.UnavailableError, match=f"not on disk, and {address} .*{reason}"):
            Checkpoint.locate(NAME)


def test_a_large_download_is_announced_first_then_followed(hub, served, capfd):
    (served / "model.safetensors").write_bytes(bytes(30_000_000))
    (served / "pytorch_model.bin").write_bytes(bytes(10))
    capfd.readouterr()
    progress = Recorded(hub)
    for _ in range(2):
        folder = Checkpoint.locate(NAME).with_weights(progress)
    [(notice, downloaded_before)] = progress.notices
    assert notice.startswith(f"Downloading {NAME} (0.03 GB) into ")
    assert hub.downloads - downloaded_before == {"model.safetensors"}
    assert progress.steps == {(f"Downloading {NAME} (MB)", 30): pytest.approx(30)}
    assert not (folder / "pytorch_model.bin").exists()
    assert capfd.readouterr() == ("", "")


def test_a_download_that_the_disk_cannot_hold_does_not_start(hub, served, monkeypatch):
    (served / "model.safetensors").write_bytes(bytes(30_000_000))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e7))
    with pytest.raises(zlavi.UnavailableError, match="needs 0.03 GB, but .* only 0.01 GB free"):
        Checkpoint.locate(NAME).with_weights()


def test_a_model_that_another_program_downloaded_needs_no_hub(hub, served):
    for file in served.iterdir():
        huggingface_hub.hf_hub_download(NAME, file.name)
    hub.requests.clear()
    load()
    assert hub.requests == []


def test_what_another_program_left_out_is_fetched(hub, served):
    (served / "modules.json").write_text("[]")
    for file in ("config.json", "model.safetensors"):
        huggingface_hub.hf_hub_download(NAME, file)
    tokenizer, _ = load()
    assert len(tokenizer) > 256
    assert Checkpoint.locate(NAME).file("modules.json")


def test_offline_only_the_files_that_matter_are_missed(hub, served, monkeypatch):
    (served / "training_log.txt").touch()
    huggingface_hub.snapshot_download(NAME, ignore_patterns="*.txt")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    load()
    with pytest.raises(zlavi.UnavailableError, match="HF_HUB_OFFLINE"):
        Checkpoint.locate(NAME).file("training_log.txt")


def test_a_model_without_its_tokenizer_is_refused(served):
    for file in served.glob("tokenizer*"):
        file.unlink()
    with pytest.raises(zlavi.UnavailableError, match="tokenizer's files are missing"):
        load(str(served))


def test_a_models_own_code_is_neither_offered_nor_run(tmp_path, monkeypatch, capsys):
    folder = Path(tiny_models.encoder(tmp_path / "model"))
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    monkeypatch.setattr("sys.stdin", texts := io.StringIO("yes\n"))
    model = tiny_models.joined(Model(str(folder)))

    def as_a_plugin_might():
        with model.checkpoint.loading():
            transformers.AutoConfig.from_pretrained(folder)

    loads = model.count_parameters, partial(model.load, transformers.AutoModel), as_a_plugin_might
    for attempt in loads:
        with pytest.raises(zlavi.UnavailableError, match="code of its own, which zlavi never runs"):
            attempt()
    assert not (tmp_path / "ran").exists()
    assert texts.read() == "yes\n"
    assert capsys.readouterr().out == ""
