"""Which column holds what."""

import dataclasses
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial

from zlavi.data.cells import listed, shown
from zlavi.data.errors import InputError
from zlavi.data.tables import Cells
from zlavi.engine.reading.fields import TITLES, USUAL, Layout
from zlavi.engine.reading.guess import HEADER_HINT, Guess
from zlavi.engine.reading.header import Header
from zlavi.engine.reading.series import letters_of
from zlavi.engine.reading.values import folded


@dataclasses.dataclass
class Columns:
    """Finds fields by the names that the user chose, or else by their usual names."""

    chosen: Mapping[str, str]
    has_labels: bool
    has_task: bool = False
    """Whether the user named the kind of question, so that no column can change it."""
    optional: Container[str] = ()
    """The fields for which the usual names stand in, if the chosen one is absent."""
    named: set[str] = dataclasses.field(default_factory=set)
    """The fields that were found under their chosen names."""
    first: Layout | None = None
    """That of the header, or of the first row."""
    _beside_text: frozenset[str] = frozenset()

    @property
    def header(self) -> Header:
        """What marks the header of a table with these columns."""
        known = TITLES.union(*map(_folded_parts, self.chosen.values()))
        texts = _folded_parts(self.chosen.get("text", ""))
        if texts and "text" not in self.optional:
            return Header([texts], known, named=True)
        return Header([texts | USUAL["text"]], known, named="header" in self.chosen)

    def layout(
        self, titles: Mapping[str, str], sample: Sequence[Cells], *, may_be_data: bool = False
    ) -> Layout:
        """Place the fields in a header, or in a row that brings its own names.

        `may_be_data` says that the header was picked from among the rows.
        """
        names = {key: folded(title) for key, title in titles.items()}
        chosen = self._chosen_keys(names)
        layout = Layout(chosen.get("text", ()))
        for field, keys in chosen.items():
            if field == "choices" and len(keys) > 1:
                layout.option_keys = keys
            elif field != "text" and keys:
                layout.keys[field] = keys[0]
        taken = {key for keys in chosen.values() for key in keys}
        guess = Guess(layout, {key: names[key] for key in names if key not in taken}, sample)
        self._complete(guess, chosen)
        layout.letters = letters_of(names[key] for key in layout.option_keys)
        if self.first is None:
            if "position" in layout.keys and "word" not in layout.keys:
                raise InputError("--column position= has no effect without a column for the word.")
            if not ("text" in chosen or "header" in self.chosen):
                guess.refuse_doubtful_text(may_be_data=may_be_data)
            self.first, self.named = layout, set(chosen)
            # A column seen beside the text must not stand in for it in a later row.
            self._beside_text = frozenset(names[key] for key in names if key not in layout.texts)
        return layout

    def _chosen_keys(self, names: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
        """After the first, a row that brings its own names may leave some out."""
        found = {}
        for field, chosen in self.chosen.items():
            if field not in USUAL:
                continue
            is_list = field in {"text", "choices"} and folded(chosen) not in names.values()
            titles = chosen.split(",") if is_list else [chosen]
            keys = {title: _key_of(title, names) for title in titles if title}
            absent = [title for title, key in keys.items() if key is None]
            if absent and field in self.optional:
                continue
            if absent and self.first is None:
                raise InputError(
                    f"There is no column {shown(absent[0])}. The columns are: {listed(names)}."
                )
            found[field] = tuple(key for key in keys.values() if key is not None)
        return found

    def _complete(self, guess: Guess, chosen: Mapping[str, object]) -> None:
        layout, has_labels = guess.layout, self.has_labels
        if "choices" not in chosen:
            guess.options(has_labels=has_labels)
        if "definitions" not in chosen:
            guess.definitions(has_labels=has_labels)
        if "text" not in chosen:
            guess.text(self._beside_text)
        if not layout.texts and self.first:  # Such as a subject with no body.
            layout.texts = tuple(key for key in self.first.texts if key in guess.names)
        if not layout.texts:
            raise InputError(
                f"None of the columns is known to hold the text: {listed(guess.names)}. Name it "
                f"with --column text=NAME. {'' if self.first else HEADER_HINT}".rstrip()
            )
        is_expected = self.has_task or layout.has_options or not has_labels
        steps: dict[str, Callable[[], None]] = {
            "word": partial(guess.word, is_expected=is_expected),
            "position": guess.position,
            "property": partial(guess.attribute, is_expected=is_expected),
            "id": guess.identifier,
            "gold": guess.gold,
        }
        for field, step in steps.items():
            if field not in chosen:
                step()


def _folded_parts(chosen: str) -> set[str]:
    return {folded(title) for title in [chosen, *chosen.split(",")] if title}


def _key_of(title: str, names: Mapping[str, str]) -> str | None:
    found = [title] if title in names else [key for key in names if names[key] == folded(title)]
    if len(found) > 1:
        raise InputError(f"Several columns are named like {shown(title)}: {listed(found)}.")
    return found[0] if found else None
