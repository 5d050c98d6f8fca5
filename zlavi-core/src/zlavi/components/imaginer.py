"""Imaginers: texts in, candidate pictures out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol

from more_itertools import chunked, take

from zlavi.components.base import Component
from zlavi.data.arrays import Floats
from zlavi.data.errors import StorageError
from zlavi.data.pictures import Picture
from zlavi.storage.cache import Shelf

_TEXTS_AT_ONCE = 64


class Encoder(Protocol):
    """The vision model's embedding space, as an imaginer sees it. All vectors have length one."""

    @property
    def model(self) -> str:
        """The model's name."""

    @property
    def revision(self) -> str:
        """The version of its weights."""

    @property
    def fingerprint(self) -> object:
        """All that determines its picture embeddings."""

    def queries(self, texts: Sequence[str]) -> Floats:
        """A vector for each text, whose inner product with a picture's says how well they match."""

    def hubness(self, pictures: Floats) -> Floats:
        """How near each picture is to any text at all. It counts against the picture's match."""

    def embed_pictures(
        self, ids: Sequence[str], load: Callable[[str], Picture]
    ) -> dict[str, Floats]:
        """The embedding of each readable picture. Only those not yet cached are loaded."""


class Candidates(NamedTuple):
    """The pictures found for one text, and their embeddings."""

    ids: Sequence[str]
    vectors: Sequence[Floats] | Floats
    centre: Floats | float = 0.0
    """The mean embedding of all pictures that could have been found, if that is known."""
    match: Floats | None = None
    """How well each fits the text, if the imaginer knows. A difference of 0.02 is a clear one."""


class Imaginer(Component):
    """Finds pictures for texts. Implement `imagine`; one that owns an index, `candidates`."""

    seeded: ClassVar[bool] = True
    """Clear it if the pictures do not depend on the run's seed, so that all seeds share them."""
    reuses_empty: ClassVar[bool] = True
    """Clear it if a text that got no pictures may get some when it is imagined again."""

    def imagine(self, text: str, count: int) -> Iterable[Picture]:
        """Up to `count` pictures, best first. None is a normal outcome; a failure must raise."""
        raise NotImplementedError(f"{type(self).__name__} must implement imagine or candidates")

    def searches_by_keyword(self, encoder: Encoder) -> bool:
        """Whether its candidates bring their `match`, so cheaply that every row can have some."""
        return False

    @property
    def default_count(self) -> int:
        """Candidates for each text, unless the user chose a number."""
        return 10

    @property
    def count(self) -> int:
        """Candidates for each text."""
        return self.context.settings.candidates or self.default_count

    def candidates(self, texts: Sequence[str], encoder: Encoder) -> Iterable[Candidates]:
        """The candidates for each text, lazily, since their embeddings can be many."""
        for listed in chunked(self.picture_ids(texts), _TEXTS_AT_ONCE):
            vectors = encoder.embed_pictures([id_ for ids in listed for id_ in ids], self.picture)
            for ids in listed:
                readable = [id_ for id_ in dict.fromkeys(ids) if id_ in vectors]
                yield Candidates(readable, [vectors[id_] for id_ in readable])

    def picture_ids(self, texts: Sequence[str]) -> list[list[str]]:
        """Imagine each text unless that was done before, and store its pictures."""
        count = self.count

        def imagine_each(missing: list[str]) -> Iterator[dict[str, list[str]]]:
            with self.context.progress.track(f"Imagining ({self.name})", len(missing)) as advance:
                for text in missing:
                    yield {text: self.store(take(count, self.imagine(text, count)))}
                    advance(1)

        identity = [self.fingerprint, count, self.context.settings.seed if self.seeded else None]
        return self.context.cache.shelf("pictures", identity, list[str]).through(
            texts, imagine_each, reusable=None if self.reuses_empty else bool
        )

    def picture(self, picture_id: str) -> Picture:
        """One of the pictures that `candidates` named."""
        if stored := self._pictures.get([picture_id]):
            return stored[picture_id]
        raise StorageError(
            f"The cache has lost picture {picture_id} of {self.name}. "
            "Run `zlavi cache prune --kind pictures` to imagine it again."
        )

    def thumbnails(self, ids: Sequence[str]) -> list[Picture]:
        """Small copies of some of its pictures."""
        return self.context.cache.shelf("thumbnails", self.fingerprint, Picture).through(
            ids, lambda missing: [{id_: self.picture(id_).thumbnail() for id_ in missing}]
        )

    def store(self, pictures: Sequence[Picture]) -> list[str]:
        """Put pictures in the cache, and return their ids."""
        ids = [picture.id for picture in pictures]
        self._pictures.put(dict(zip(ids, pictures, strict=True)))
        return ids

    @cached_property
    def _pictures(self) -> Shelf[Picture]:
        return self.context.cache.shelf("pictures", self.fingerprint, Picture)
