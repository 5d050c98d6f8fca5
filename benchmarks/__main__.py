"""Run the benchmarks on a quiet machine. ZLAVI_TEST_DATA must name the reference data."""

import subprocess
import sys

import click

from benchmarks import default, drawing, learning, peers, report, scale, workloads

BENCHMARKS = {
    "default": default.against_peers,
    "workloads": workloads.compared,
    "nli": peers.zero_shot_pipeline,
    "sbert": peers.sentence_transformers,
    "gpt": peers.plain_loop,
    "lm-eval": peers.lm_eval,
    "synthesis": drawing.drawing,
    "synthesis-precision": drawing.drawing_precision,
    "start-up": scale.start_up,
    "streaming": scale.streaming,
    "index": scale.large_index,
    "report": report.large_page,
    "setfit": learning.setfit,
    "compact": learning.compact,
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(names: tuple[str, ...]) -> None:
    """Each benchmark gets a process of its own, so that none inherits another's memory."""
    if len(names) != 1:
        for name in names or BENCHMARKS:
            subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)
        return
    print(f"\n## {names[0]}\n")
    for number, row in enumerate(BENCHMARKS[names[0]]()):
        if number == 0:
            print(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
        print(f"| {' | '.join(map(_cell, row.values()))} |", flush=True)


def _cell(value: object) -> str:
    if not isinstance(value, float | int):
        return str(value)
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"


main()
