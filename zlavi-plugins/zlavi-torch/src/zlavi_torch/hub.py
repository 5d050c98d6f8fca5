"""The Hugging Face hub and its cache. Only a file that is not on disk opens a connection."""

import glob
import shutil
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Self

import huggingface_hub
from huggingface_hub import constants, errors

import zlavi
from zlavi_torch.quiet import quiet

_SECONDS_TO_ANSWER = 2.5
_LARGE_BYTES = 20e6
_WEIGHTS = ("*.safetensors", "*.bin", "*.pt")


@dataclass(frozen=True)
class Snapshot:
    """One commit of a model, of which some files may be on disk."""

    name: str
    commit: str

    @classmethod
    def of(cls, name: str, revision: str) -> Self:
        """The commit that a revision meant when it was first asked for."""
        reference = _repository(name) / "refs" / revision
        known = cls(name, reference.read_text().strip() if reference.is_file() else revision)
        if known.path.is_dir() or known._stored_listing():
            return known
        return cls(name, _download(name, revision, []).name)

    @property
    def path(self) -> Path:
        """Where the cache keeps its files."""
        return _repository(self.name) / "snapshots" / self.commit

    def listing(self, expected: Sequence[str]) -> dict[str, int]:
        """The size of each file, by name.

        Other programs fill the cache without storing the hub's list. Then the disk is taken at
        its word if it has one of the `expected` files, or has weights and the hub is out of reach.
        """
        if stored := self._stored_listing():
            return stored
        on_disk = sizes_in(self.path)
        if matching(on_disk, expected):
            return on_disk
        try:
            _download(self.name, self.commit, [])
        except zlavi.UnavailableError:
            if not self.has_weights():
                raise
        return self._stored_listing() or on_disk

    def has_weights(self) -> bool:
        """Whether any weights are on disk."""
        return bool(matching(sizes_in(self.path), _WEIGHTS))

    def fetch(self, sizes: dict[str, int], progress: zlavi.Progress) -> None:
        """Download those of these files that are not on disk. A large download is announced."""
        missing = [file for file in sizes if not (self.path / file).is_file()]
        if not missing:
            return
        total = sum(sizes[file] for file in missing)
        if total < _LARGE_BYTES:
            _download(self.name, self.commit, missing)
            return
        cache = constants.HF_HUB_CACHE
        if total > (free := shutil.disk_usage(cache).free):
            raise zlavi.UnavailableError(
                f"The model {self.name} needs {total / 1e9:.2f} GB, but {cache} has only "
                f"{free / 1e9:.2f} GB free. Make room, or set HF_HOME to another folder."
            )
        progress.notice(f"Downloading {self.name} ({total / 1e9:.2f} GB) into {cache}.")
        with progress.track(f"Downloading {self.name} (MB)", int(total / 1e6)) as advance:
            _download(self.name, self.commit, missing, advance)

    def _stored_listing(self) -> dict[str, int]:
        with suppress(errors.CachedRepoTreeNotFoundError, errors.HFValidationError):
            files = huggingface_hub.get_cached_repo_tree(self.name, revision=self.commit)
            return {file.path: file.size for file in files}
        return {}


def sizes_in(folder: Path) -> dict[str, int]:
    """The size of each file below a folder, by the name that the hub would give it."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}


def matching(sizes: dict[str, int], patterns: Iterable[str]) -> dict[str, int]:
    """The files whose names match any of the patterns."""
    return {file: sizes[file] for one in patterns for file in sizes if fnmatchcase(file, one)}


def _repository(name: str) -> Path:
    return Path(constants.HF_HUB_CACHE).expanduser() / f"models/{name}".replace("/", "--")


def _download(
    name: str, revision: str, files: list[str], advance: Callable[[float], None] | None = None
) -> Path:
    """Download files. Even with none, this stores the commit and the list of its files."""
    try:
        with quiet():
            _check_connection()
            folder = huggingface_hub.snapshot_download(
                name,
                revision=revision,
                allow_patterns=[glob.escape(file) for file in files],
                tqdm_class=_hidden_bar(advance),
            )
    except Exception as error:  # The hub's errors have no common base.
        raise zlavi.UnavailableError(
            f"Cannot get the model {name!r}: {_explain(error, name)}"
        ) from error
    return Path(folder)


def _check_connection() -> None:
    """The hub's client waits for minutes, and no timeout of its own covers a name look-up."""
    session = huggingface_hub.get_session()
    answer: Future[object] = Future()

    def ask() -> None:
        try:
            answer.set_result(session.head(constants.ENDPOINT, follow_redirects=False))
        except Exception as error:  # It is raised again in the thread that waits.
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    answer.result(timeout=_SECONDS_TO_ANSWER)


def _explain(error: BaseException, name: str) -> str:
    if isinstance(error, errors.LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    match error:
        case errors.OfflineModeIsEnabled():
            return "it is not on disk, and HF_HUB_OFFLINE is set."
        case errors.GatedRepoError():
            return f"it is gated. Accept its terms at {constants.ENDPOINT}/{name} and set HF_TOKEN."
        case errors.RevisionNotFoundError():
            return "the hub has no such revision of it."
        case errors.RepositoryNotFoundError() | errors.HFValidationError():
            return "it is neither a folder nor on the hub. A private model needs HF_TOKEN."
        case TimeoutError():
            reason = f"no answer within {_SECONDS_TO_ANSWER} seconds"
        case _:
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
    return (
        f"it is not on disk, and {constants.ENDPOINT} did not serve it ({reason}). "
        f"Try again when connected, or fetch it with: hf download {name}"
    )


def _hidden_bar(advance: Callable[[float], None] | None) -> Any:
    """A bar for the hub's client that draws nothing, and passes on the megabytes written."""
    from huggingface_hub.utils.tqdm import tqdm

    class HiddenBar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            # Its other bars count files, and the bytes on the wire.
            self.counts_written = options.get("name") == "huggingface_hub.snapshot_download"
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            if advance and n and self.counts_written:
                advance(n / 1e6)

    return HiddenBar
