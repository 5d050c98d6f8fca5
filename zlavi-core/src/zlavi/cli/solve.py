"""`zlavi solve`."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import click
import msgspec

from zlavi.cli.options import FILE, FILE_OR_DASH, json_option, registry_of
from zlavi.cli.solver_options import solver_arguments, solver_options
from zlavi.data.results import Result
from zlavi.engine import solver
from zlavi.engine.classifier import load_classifier
from zlavi.engine.reading import Data
from zlavi.engine.request import take_request
from zlavi.storage.atomic import refuse_overlap, refuse_unwritable

_STANDARD_OUTPUT = Path("-")


@click.command()
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--classifier", type=FILE, help="Answer with one that `zlavi learn` saved.")
@click.option("--output", type=FILE_OR_DASH, help="Write the rows with their answers.")
@click.option("--save", type=FILE, help="Save the run, for `fuse`, `compare` and `report`.")
@click.option("--report", type=FILE, help="Write an HTML page that explains each answer.")
@json_option
@solver_options
@click.pass_context
def solve(
    ctx: click.Context,
    /,
    *,
    texts: tuple[str, ...],
    input_file: Path | None,
    classifier: Path | None,
    output: Path | None,
    save: Path | None,
    report: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Answer texts, a file of them, or a task's data set."""
    if (texts and input_file) or not (texts or input_file or options["task"]):
        raise click.UsageError("Give one of: texts, --input FILE or --task NAME.")
    if as_json and output == _STANDARD_OUTPUT:
        raise click.UsageError("--json needs standard output, so --output must name a file.")
    inputs = [input_file, classifier, options["labels_file"], options["examples"]]
    refuse_overlap(inputs, [output, save, report])
    if input_file and not (output or as_json or save or report):
        output = _STANDARD_OUTPUT
    if report:
        write_report = registry_of(ctx).find("command", "report").load()
        refuse_unwritable(report)
        save = save or Path(ctx.with_resource(tempfile.TemporaryDirectory()), "run")

    with solver_arguments(options) as arguments:
        answer = partial(_classify, classifier) if classifier else solver.solve
        result = answer(
            list(texts) or input_file,
            output=output,
            save=save,
            explain=len(texts) == 1 and not as_json,
            keep_answers=bool(texts),
            **arguments,
        )
    if report:
        ctx.invoke(write_report, run=save, output=report)
    show(result, as_json=as_json, aside=output == _STANDARD_OUTPUT)


def _classify(path: Path, data: Data | None, **arguments: Any) -> Result:
    if data is None or arguments.keys() & {"labels", "examples", "task"}:
        raise click.UsageError(
            "A classifier holds its labels and what it has learnt, so --classifier goes with no "
            "--label, --labels, --examples or --task."
        )
    request = take_request(arguments)
    return load_classifier(path, **arguments).solve(data, **request)


def show(result: Result, *, as_json: bool, aside: bool = False) -> None:
    """Print a result. `aside` leaves standard output to the rows."""
    if as_json:
        summary = result.summary()
        if result.answers:
            fields = ("id", "answer", "labels", "confidence", "probabilities")
            summary["answers"] = [
                {name: getattr(answer, name) for name in fields} for answer in result.answers
            ]
        click.echo(msgspec.json.encode(summary))
        return
    from rich.console import Console

    from zlavi.cli import display

    console = Console(stderr=aside, highlight=False)
    if result.validation:
        console.print(display.literal(str(result.validation)), soft_wrap=True)
    if not result.answers:
        display.show_summary(console, result)
        return
    display.show_answers(console, result.answers)
    if len(result.answers) == 1 and result.answers[0].fused:
        display.show_votes(console, result.answers[0], result)
