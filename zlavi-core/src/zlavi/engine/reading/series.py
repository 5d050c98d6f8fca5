"""Columns that hold one option each, such as A, B, C or choice1, choice2."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from string import ascii_lowercase

from zlavi.data.cells import listed
from zlavi.data.errors import InputError

_OPTION_COLUMN = re.compile(r"(?P<stem>choice|option|answer|sense|) ?(?P<mark>[a-z]|\d{1,4})")


def letters_of(names: Iterable[str]) -> tuple[str, ...]:
    """The letter in each of these folded titles, if all have one."""
    matches = map(_OPTION_COLUMN.fullmatch, names)
    marks = tuple(found["mark"] if found else "" for found in matches)
    return marks if all(map(str.isalpha, marks)) else ()


def option_series(names: Mapping[str, str]) -> tuple[str, ...]:
    """The keys of such columns, in the order of their marks."""
    series: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for key, name in names.items():
        if found := _OPTION_COLUMN.fullmatch(name):
            mark = found["mark"]
            rank = int(mark) if mark.isdigit() else ascii_lowercase.index(mark) + 1
            series[found["stem"]].append((rank, key))
    runs = [sorted(run) for run in series.values() if len(run) > 1 and min(run)[0] <= 1]
    if not runs:
        return ()
    ranks, keys = zip(*runs[0], strict=True)
    if len(runs) > 1 or ranks != tuple(range(ranks[0], ranks[0] + len(ranks))):
        raise InputError(
            f"It is unclear which columns hold the options: {listed(k for r in runs for _, k in r)}"
            ". Choose with --column choices=NAME,NAME,..."
        )
    return keys
