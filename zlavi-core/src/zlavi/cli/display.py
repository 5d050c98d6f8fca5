"""Answers, votes, pictures and metrics on the terminal."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from zlavi.data.answers import Answer
from zlavi.data.pictures import Picture
from zlavi.data.results import Result

_MOST_OPTIONS = 12
_MOST_CONFUSIONS = 5
_METRICS = {
    "accuracy": "Accuracy",
    "micro_f1": "Micro F1",
    "f1": "Macro F1",
    "spearman": "Spearman",
    "coverage": "Answered",
    "accuracy_answered": "Accuracy if answered",
}


def literal(text: str, style: str = "") -> Text:
    """A user's text, with no markup or terminal codes taking effect."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text), style)


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    """A plain table of literal text."""
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        made.add_column(literal(header), overflow="fold")
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else literal(cell) for cell in row))
    return made


def sketch(picture: Picture, side: int = 20) -> Text:
    """A picture in half-block characters, two pixels to each."""
    pixels = np.asarray(picture.open(side).resize((side, side)))
    colours = [["#" + pixel.tobytes().hex() for pixel in line] for line in pixels]
    lines = (
        Text.assemble(*(("▀", f"{top} on {bottom}") for top, bottom in zip(*pair, strict=True)))
        for pair in zip(colours[::2], colours[1::2], strict=True)
    )
    return Text("\n").join(lines)


def show_answers(console: Console, answers: Sequence[Answer]) -> None:
    """One line for each text."""
    rows = (
        (
            _shortened(answer.row.text),
            literal(", ".join(answer.labels) or "-", "bold"),
            "" if answer.confidence is None else f"{answer.confidence:.0%}",
        )
        for answer in answers
    )
    console.print(table(["Text", "Answer", "Confidence"], rows))


def show_votes(console: Console, answer: Answer, result: Result) -> None:
    """Each scorer's score for the likeliest options, its own choice starred, and the pictures."""

    def cell(name: str, option: int) -> str:
        score = answer.scores[name][option]
        return "-" if score is None else f"{score:+.3f}" + " *" * (option == answer.vote(name))

    ranked = sorted(range(len(answer.fused)), key=lambda option: -answer.fused[option])
    rows = (
        [answer.row.options[option], f"{answer.fused[option]:.0%}"]
        + [cell(name, option) for name in answer.scores]
        for option in ranked[:_MOST_OPTIONS]
    )
    console.print("", table(["Option", "Fused", *answer.scores], rows))
    if idle := [name for name in result.config.scorers if name not in answer.scores]:
        console.print(literal(f"Not needed: {', '.join(idle)} (--no-on-demand asks all).", "dim"))
    for found in answer.imagined[:_MOST_OPTIONS]:
        best = sorted(zip(found.weight, found.match, found.pictures, strict=True), reverse=True)
        kept = [result.pictures[id_] for weight, _, id_ in best[:4] if weight]
        console.print(literal(f"Imagined for “{_shortened(found.text)}” ({found.imaginer}):"))
        if kept and console.color_system:
            strip = Table.grid(padding=1)
            strip.add_row(*(sketch(picture, 16) for picture in kept))
            console.print(strip)
        for picture in kept:
            console.print(literal(f"  {picture.origin}", "dim"))


def show_summary(console: Console, result: Result) -> None:
    """Metrics, confusions, and what was skipped."""
    if result.metrics:
        shown = [name for name in _METRICS if name in result.metrics]
        rows = (
            [name]
            + [f"{metrics[metric]:.1f}" if metric in metrics else "" for metric in shown]
            + [
                f"{metrics['accuracy_low']:.1f} to {metrics['accuracy_high']:.1f}",
                f"{result.gold_rows.get(name, 0):,}",
            ]
            for name, metrics in {"fused": result.metrics, **result.parts}.items()
            if metrics
        )
        titles = _METRICS | ({"accuracy": "Exact match"} if "exact_match" in result.metrics else {})
        headers = ["", *(titles[name] for name in shown), "95% interval", "Rows with gold"]
        console.print(table(headers, rows))
    if result.labels:
        console.print(literal(_label_counts(result.labels)))
    if "majority" in result.metrics:
        console.print(f"Always giving the commonest label: {result.metrics['majority']:.1f}")
    mistakes = [
        (count, right, given)
        for right, row in result.confusions.items()
        for given, count in row.items()
        if given != right
    ]
    for count, right, given in sorted(mistakes, reverse=True)[:_MOST_CONFUSIONS]:
        console.print(literal(f"{count:,} of “{right}” taken for “{given}”"))
    for name, skipped in result.skipped.items():
        if skipped["options"]:
            text = f"{name} skipped {skipped['rows']:,} rows, {skipped['options']:,} options in all"
            console.print(literal(text, "dim"))
    notes = [f"{result.items:,} items"]
    if "total" in result.seconds:
        notes[0] += f" in {result.seconds['total']:.1f} s"
    notes += [f"{name}: {count:,}" for name, count in result.counts.items()]
    console.print(literal("; ".join(notes), "dim"))


def _label_counts(labels: dict[str, int]) -> str:
    counts = [f"{label} {count:,}" for label, count in labels.items()]
    rest = f", and {len(counts) - _MOST_OPTIONS:,} more" if len(counts) > _MOST_OPTIONS else ""
    return f"Answers: {', '.join(counts[:_MOST_OPTIONS])}{rest}"


def _shortened(text: str, length: int = 100) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
