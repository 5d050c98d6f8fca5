"""Fields that the user did not name, by their columns' usual names."""

from collections.abc import Container, Mapping, Sequence, Set
from dataclasses import dataclass

from zlavi.data.cells import as_text, listed, shown
from zlavi.data.errors import InputError
from zlavi.data.tables import Cells
from zlavi.engine.reading.fields import BODIES, REPLIES, SUBJECTS, TITLES, USUAL, Layout
from zlavi.engine.reading.series import option_series

_PHRASE_WORDS = 3
HEADER_HINT = "If that is not the header, give its number with --column header=N, or 0 for none."


@dataclass
class Guess:
    """Completes a layout."""

    layout: Layout
    names: Mapping[str, str]
    """The folded titles of the columns that the user did not name, by their keys."""
    sample: Sequence[Cells]

    def options(self, *, has_labels: bool) -> None:
        """Labels win over a column that is merely named like options."""
        found = self.layout.passed_over if has_labels else self.layout.keys
        if keys := self._keys(USUAL["choices"]):
            found["choices"] = keys[0] if has_labels else _only("choices", keys)
        elif not has_labels:
            self.layout.option_keys = option_series(self.names)

    def definitions(self, *, has_labels: bool) -> None:
        """Without choices they are the options, so labels win over them too."""
        self._take("definitions", fits=self.layout.has_options or not has_labels)

    def text(self, others: Set[str]) -> None:
        """A body gets its subject. `others` are names that must not be taken for the text."""
        present = set(self.names.values())
        usual = USUAL["text"]
        if "question" in present and self.layout.has_options:
            usual = {"question", "text"}
        elif "text" in present:
            usual = {"text"}
        elif "question" in present:
            usual = usual | REPLIES
        if keys := self._keys(usual - others):
            key = _only("text", keys)
            is_body = self.names[key] in BODIES and not self.layout.has_options
            subjects = [one for name in SUBJECTS for one in self._keys({name})]
            self.layout.texts = (subjects[0], key) if is_body and subjects else (key,)

    def word(self, *, is_expected: bool) -> None:
        """Unless it is expected, it must come with a `sentence` or occur in its text."""
        text = self.layout.texts[-1]
        fits = is_expected or self.names.get(text) == "sentence"
        for key in self._keys(USUAL["word"]):
            pairs = zip(self._values(key), self._values(text), strict=True)
            fits = fits or any(word and word in whole for word, whole in pairs)
        self._take("word", fits=fits)

    def position(self) -> None:
        """It means nothing without a word."""
        if "word" in self.layout.keys:
            self._take("position")

    def attribute(self, *, is_expected: bool) -> None:
        """Unless a property is expected, it must come with a `thing`."""
        self._take("property", fits=is_expected or self.names.get(self.layout.texts[-1]) == "thing")

    def identifier(self) -> None:
        """The row's id."""
        self._take("id")

    def gold(self) -> None:
        """The answers of an earlier run are no truth."""
        ours = self._our_answers()
        moved_aside = {f"input {self.names[key]}" for key in ours}
        if keys := [key for key in self._keys(USUAL["gold"] | moved_aside) if key not in ours]:
            self.layout.keys["gold"] = _only("gold", keys)
        elif ours:
            self.layout.passed_over["gold"] = ours[0]

    def refuse_doubtful_text(self, *, may_be_data: bool) -> None:
        """A title such as "question" may head codes or, in a file with no header, be a value."""
        key = self.layout.texts[-1]
        name = self.names[key]
        is_alone = may_be_data and sum(one in TITLES for one in self.names.values()) == 1
        if is_alone and next(iter(self.names.values())).isdecimal():
            raise InputError(
                f"The first row may be data: {listed(self.names)}. Name the text's column with "
                f"--column text=NAME. {HEADER_HINT}"
            )
        if name == "text" or self.layout.has_options or "property" in self.layout.keys:
            return
        if (is_alone or name == "question") and self._most_words(key) == 1:
            wordy = [one for one in self.names if self._most_words(one) >= _PHRASE_WORDS]
            if wordy:
                raise InputError(
                    f"{shown(key)} holds single words, so the text may be in {listed(wordy)}. "
                    f"Choose with --column text=NAME among: {listed(self.names)}. {HEADER_HINT}"
                )

    def _our_answers(self) -> list[str]:
        """In a table they stand right before their confidence. JSON has their probabilities."""
        names = [name.removeprefix("zlavi ") for name in self.names.values()]
        keys = list(self.names)
        ours = []
        for start in range(len(names)):
            for added in ["answer", "confidence"], ["answer", "labels", "confidence"]:
                if names[start : start + len(added)] == added:
                    ours += keys[start : start + len(added) - 1]
        if {"confidence", "probabilities"} <= set(names):
            ours += self._keys({"answer", "labels"} if "input labels" in names else {"answer"})
        return ours

    def _take(self, field: str, *, fits: bool = True) -> None:
        if keys := self._keys(USUAL[field]):
            if fits:
                self.layout.keys[field] = _only(field, keys)
            else:
                self.layout.passed_over[field] = keys[0]

    def _keys(self, wanted: Container[str]) -> list[str]:
        return [key for key, name in self.names.items() if name in wanted]

    def _values(self, key: str) -> list[str]:
        return [as_text(cells.get(key)).strip().casefold() for cells in self.sample]

    def _most_words(self, key: str) -> int:
        """Scripts that use no spaces count by their letters."""
        counts = (len(one.split()) if one.isascii() else len(one) for one in self._values(key))
        return max(counts, default=0)


def _only(field: str, keys: Sequence[str]) -> str:
    if len(keys) > 1:
        joining = ", or join them with --column text=NAME,NAME" if field == "text" else ""
        raise InputError(
            f"Several columns could hold the {field}: {listed(keys)}. Choose with "
            f"--column {field}=NAME{joining}."
        )
    return keys[0]
