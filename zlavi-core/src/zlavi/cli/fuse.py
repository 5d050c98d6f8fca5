"""`zlavi fuse`."""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from zlavi.cli.options import FILE, FILE_OR_DASH, json_option, registry_of, set_option
from zlavi.cli.solve import show
from zlavi.data.questions import Item
from zlavi.engine import replay
from zlavi.engine.reading import Source
from zlavi.storage.atomic import refuse_overlap
from zlavi.storage.runs import load_run, save_run


@click.command()
@click.argument("run", type=FILE)
@click.option("--fuser", metavar="NAME[:ARG]", help="By default, the run's own.")
@click.option("--scorer", "scorers", multiple=True, help="Use only these of the run's scorers.")
@set_option
@click.option("--output", type=FILE_OR_DASH, help="Write the new answers.")
@click.option("--save", type=FILE, help="Save the result as another run.")
@json_option
@click.pass_context
def fuse(
    ctx: click.Context,
    /,
    *,
    run: Path,
    output: Path | None,
    save: Path | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Fuse a saved run's scores again, without loading a model."""
    refuse_overlap([run], [output, save])
    result = replay.fuse(load_run(run), registry=registry_of(ctx), **choices)
    if save:
        save_run(result, save)
    if output:
        items = [Item(answer.row, answer.gold) for answer in result.answers]
        multi_label = result.config.settings.multi_label
        source = Source.of(items, multi_label=multi_label, registry=registry_of(ctx))
        with source.writer(output) as write:
            for item, answer in zip(items, result.answers, strict=True):
                write(item, answer)
    show(replace(result, answers=[]), as_json=as_json, aside=str(output) == "-")
