"""Measure how much the first rows in the report's review order teach, beside other orders.

Each draw splits a tuning set in two. A reviewer who knows the gold labels answers the first rows of
one part, which become `--examples`, and accuracy is measured on the other part.
"""

import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import click
import msgspec

import zlavi
from zlavi_report.page.order import review_order

SETS = (
    *("banking77", "crisis_tweets", "emotion", "huffpost", "sib200_en", "sst2"),
    *("stackoverflow", "trec", "tweet_sentiment", "yelp_sentences"),
)
REVIEWED_ROWS = 50
HELD_OUT = 0.4

Record = dict[str, Any]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
@click.option("--draws", default=20, type=click.IntRange(min=2), show_default=True)
def main(folder: Path, names: tuple[str, ...], draws: int) -> None:
    """Print a table of accuracy in percent."""
    solver = zlavi.Solver()
    lines: list[dict[str, float]] = []
    gains: defaultdict[int, list[float]] = defaultdict(list)
    for name in names or SETS:
        records = msgspec.json.Decoder().decode_lines((folder / f"{name}.jsonl").read_bytes())
        labels = folder / f"{name}.labels.txt"
        outcomes = [_draw(solver, records, labels, seed) for seed in range(draws)]
        for seed, outcome in enumerate(outcomes):
            gains[seed].append(outcome["Review order"] - outcome["Random"])
        if not lines:
            print(f"| Set | {' | '.join(outcomes[0])} |\n|---{'|---' * len(outcomes[0])}|")
        lines.append(_print_means(name, outcomes))
    _print_means("Mean", lines)
    by_draw = list(map(fmean, gains.values()))
    error = stdev(by_draw) / draws**0.5
    print(f"\nGain over random rows: {fmean(by_draw):.2f}, with a standard error of {error:.2f}.")


def _draw(solver: zlavi.Solver, records: list[Record], labels: Path, seed: int) -> dict[str, float]:
    shuffled = random.Random(seed).sample(records, len(records))
    cut = round(HELD_OUT * len(records))
    held_out, pool = shuffled[:cut], shuffled[cut:]
    answers = solver.solve([record["text"] for record in pool], labels).answers
    numbers = list(range(len(pool)))
    orders = {
        "Random": numbers,
        "Least sure first": sorted(numbers, key=lambda number: answers[number].confidence or 0),
        "Review order": review_order(answers),
    }
    accuracies = {"No examples": solver.solve(held_out, labels).metrics["accuracy"]}
    for name, order in orders.items():
        examples = [pool[number] for number in order[:REVIEWED_ROWS]]
        accuracies[name] = solver.solve(held_out, labels, examples=examples).metrics["accuracy"]
    return accuracies


def _print_means(title: str, outcomes: list[dict[str, float]]) -> dict[str, float]:
    means = {name: fmean(outcome[name] for outcome in outcomes) for name in outcomes[0]}
    print(f"| {title} | {' | '.join(f'{mean:.1f}' for mean in means.values())} |", flush=True)
    return means


if __name__ == "__main__":
    main()
