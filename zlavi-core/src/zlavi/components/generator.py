"""Imaginers that draw: seeds, batching, resuming and the cost estimate are the same for all."""

import hashlib
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from more_itertools import chunked

from zlavi.components.imaginer import Imaginer
from zlavi.data.pictures import Picture

_LONG_SECONDS = 30
_MANY_TEXTS = 100  # Far more than the labels of most tasks.


class Prompt(NamedTuple):
    """One picture to draw."""

    text: str
    seed: int


class Generator(Imaginer, ABC):
    """Draws pictures from prompts, and never the same one twice."""

    _announced = False

    @abstractmethod
    def draw(self, prompts: Sequence[Prompt]) -> Sequence[Picture | None]:
        """A picture for each prompt, whatever else is in the batch, or None for one withheld."""

    def prepare(self) -> None:
        """Load the model, so that loading does not count towards the time estimate."""

    @property
    def batch_size(self) -> int:
        """The most prompts for one call of `draw`, which is the most that a killed run loses."""
        return 1

    def prompt(self, text: str, index: int) -> Prompt:
        """The prompt of a text's nth picture. Its seed is positive and fits in 63 bits."""
        key = f"{self.context.settings.seed}:{index}:{text}".encode()
        return Prompt(text, int.from_bytes(hashlib.sha256(key).digest()[:7]) + 1)

    def picture_ids(self, texts: Sequence[str]) -> list[list[str]]:
        """Draw the pictures that the cache lacks."""
        prompts = [self.prompt(text, index) for text in texts for index in range(self.count)]
        shelf = self.context.cache.shelf("pictures", ["drawn", self.fingerprint], list[str])
        drawn = shelf.through(prompts, self._draw_all)
        return [[id_ for ids in some for id_ in ids] for some in chunked(drawn, self.count)]

    def _draw_all(self, prompts: list[Prompt]) -> Iterator[dict[Prompt, list[str]]]:
        self.prepare()
        with self.context.progress.track(f"Drawing ({self.name})", len(prompts)) as advance:
            for batch in chunked(prompts, self.batch_size):
                started = time.perf_counter()
                pictures = self.draw(batch)
                yield {
                    prompt: self.store([picture] if picture else [])
                    for prompt, picture in zip(batch, pictures, strict=True)
                }
                self._announce(len(prompts), (time.perf_counter() - started) / len(batch))
                self.context.counts["pictures drawn"] += len(batch)
                self.context.counts["pictures withheld"] += pictures.count(None)
                advance(len(batch))

    def _announce(self, in_this_batch: int, seconds_each: float) -> None:
        progress = self.context.progress
        of_labels = self.context.settings.picture == "labels"
        # Later batches of rows bring new texts, but the same labels.
        pictures = round(in_this_batch * (1 if of_labels else 1 + progress.batches_left))
        seconds = pictures * seconds_each
        if self._announced or seconds <= _LONG_SECONDS:
            return
        self._announced = True
        estimate = (
            f"{self.name} will draw about {pictures:,} pictures at {seconds_each:.2g} s each: "
            f"about {timedelta(seconds=round(seconds))}. A stopped run resumes from the cache."
        )
        if not of_labels and pictures >= _MANY_TEXTS * self.count:
            estimate += (
                " If the rows share their labels, `--picture labels` draws only "
                f"{self.count} for each label, however many rows there are."
            )
        progress.notice(estimate)
