"""Pinning a model to a revision, and explaining why one does not load."""

import glob
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from msgspec import Struct

import zlavi
from zlavi_torch.quiet import quiet

_SMALL_FILES = ("*.json", "*.txt", "*.model")
_SAFETENSORS = ("model.safetensors", "model-*.safetensors")
_PICKLES = ("pytorch_model.bin", "pytorch_model-*.bin")


class Checkpoint(Struct, frozen=True):
    """Some weights: a hub model at one commit, or a folder as it is now."""

    name: str
    revision: str
    local: bool = False

    @classmethod
    def locate(cls, model: str, marker: str = "config.json") -> Self:
        """Find `FOLDER`, `NAME` or `NAME@REVISION` by a file that it must have at its top.

        The hub is asked only the first time, so later runs are quick, offline and repeatable.
        """
        folder = Path(model).expanduser()
        if folder.is_dir():
            if not any(folder.glob(marker)):
                raise zlavi.UnavailableError(f"The model folder {model} has no {marker}.")
            return cls(str(folder.resolve()), _folder_revision(folder), local=True)
        if folder.is_absolute() or model.startswith((".", "~")):
            raise zlavi.UnavailableError(f"There is no model folder {model}.")
        from zlavi_torch.hub import Snapshot

        name, _, revision = model.partition("@")
        checkpoint = cls(name, Snapshot.of(name, revision or "main").commit)
        if not checkpoint.sizes(marker):
            raise zlavi.UnavailableError(f"The model {model} has no {marker}.")
        return checkpoint

    @property
    def pinned(self) -> dict[str, Any]:
        """Arguments that make `from_pretrained(name)` load exactly this revision."""
        return {} if self.local else {"revision": self.revision}

    @property
    def path(self) -> Path:
        """The folder with those of its files that are on disk."""
        if self.local:
            return Path(self.name)
        from zlavi_torch.hub import Snapshot

        return Snapshot(self.name, self.revision).path

    def sizes(self, *patterns: str) -> dict[str, int]:
        """The bytes in each of its files that match, by name. Nothing is downloaded."""
        from zlavi_torch import hub

        if self.local:
            return hub.matching(hub.sizes_in(Path(self.name)), patterns)
        return hub.matching(hub.Snapshot(self.name, self.revision).listing(patterns), patterns)

    def folder(self, *patterns: str, progress: zlavi.Progress | None = None) -> Path:
        """A folder with the checkpoint's files that match, by default all its small ones.

        Once they are on disk this needs no network, whereas `from_pretrained` with a name does.
        """
        if self.local:
            return Path(self.name)
        from zlavi_torch.hub import Snapshot, matching

        snapshot = Snapshot(self.name, self.revision)
        listing = snapshot.listing(patterns or ["tokenizer*.json"])
        try:
            snapshot.fetch(
                matching(listing, patterns or _SMALL_FILES), progress or zlavi.Progress()
            )
        except zlavi.UnavailableError:
            # A library that downloaded the model left out the small files that it has no use for.
            if patterns or not snapshot.has_weights():
                raise
        return snapshot.path

    def file(self, name: str, progress: zlavi.Progress | None = None) -> Path | None:
        """One of the checkpoint's files, or None if it has no such file."""
        path = self.folder(glob.escape(name), progress=progress) / name
        return path if path.is_file() else None

    def with_weights(self, progress: zlavi.Progress | None = None) -> Path:
        """A folder with a transformers model's small files and weights, in the safer format."""
        if self.local:
            return Path(self.name)
        self.folder()
        return self.folder(*self._weight_patterns(), progress=progress)

    def _weight_patterns(self) -> Sequence[str]:
        weights = self.sizes(*_SAFETENSORS, *_PICKLES)
        return _SAFETENSORS if any(file.endswith(".safetensors") for file in weights) else _PICKLES

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Load quietly, offer none of the model's own code, and word any failure."""
        with self.explaining(), _transformers_unattended():
            yield

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Word any failure."""
        try:
            yield
        except zlavi.ZlaviError:
            raise
        except Exception as error:  # Loaders raise many unrelated types.
            reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
            if "trust_remote_code" in str(error):
                reason = "it comes with code of its own, which zlavi never runs."
            raise zlavi.UnavailableError(f"Cannot load the model {self.name}: {reason}") from error


@contextmanager
def _transformers_unattended() -> Iterator[None]:
    # Otherwise loading a .bin file asks the hub to convert it.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    from transformers import dynamic_module_utils
    from transformers.utils import logging

    with ExitStack() as stack, quiet():
        hook = logging.set_tqdm_hook(
            lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True})
        )
        stack.callback(logging.set_tqdm_hook, hook)
        # transformers would ask whether to run a model's code, and read the answer from standard
        # input, where the user's texts may be. With no time to answer it refuses instead, even
        # when it is diffusers, open_clip or a plugin that calls it.
        wait = dynamic_module_utils.TIME_OUT_REMOTE_CODE
        stack.callback(setattr, dynamic_module_utils, "TIME_OUT_REMOTE_CODE", wait)
        dynamic_module_utils.TIME_OUT_REMOTE_CODE = 0
        yield


def _folder_revision(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        status = path.stat()
        digest.update(repr((path.relative_to(folder), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()[:16]
