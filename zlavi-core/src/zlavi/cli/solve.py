"""`zlavi solve`."""

import tempfile
from pathlib import Path
from typing import Any

import click
import msgspec

from zlavi.cli.options import (
    FILE,
    FILE_OR_DASH,
    imagination_options,
    json_option,
    registry_of,
    solver_with_progress,
)
from zlavi.data.results import Result
from zlavi.engine.reading import Labels
from zlavi.storage.atomic import refuse_overlap, refuse_unwritable

_STANDARD_OUTPUT = Path("-")


def _parse_columns(
    _ctx: click.Context, _param: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{bad[0]!r} is not of the form FIELD=COLUMN, such as text=Body.")
    columns = dict(pair.split("=", 1) for pair in pairs)
    if len(columns) < len(set(pairs)):
        raise click.BadParameter("A field is named twice. To join columns, write text=A,B.")
    return columns


@click.command()
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--input", "input_file", type=FILE_OR_DASH, help="A table or list of texts, or -.")
@click.option("--task", metavar="NAME", help="A data set to solve, or how to word your own rows.")
@click.option(
    "--label",
    "label_list",
    multiple=True,
    help="A possible answer, or 'NAME :: DESCRIPTION'; repeat for each.",
)
@click.option("--labels", "labels_file", type=FILE, help="A file of labels, one on each line.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=COLUMN",
    callback=_parse_columns,
    help="Which column holds what, such as text=Body, text=Subject,Body, sheet=Tickets or "
    "header=3. gold= ignores a column.",
)
@click.option(
    "--encoding", metavar="NAME", help="The encoding of --input. By default it is detected."
)
@click.option("--limit", type=int, help="Solve a seeded random sample of this many rows.")
@click.option("--data-dir", help="A folder with the data sets, in place of downloads.")
@click.option("--output", type=FILE_OR_DASH, help="Write the rows with their answers.")
@click.option("--save", type=FILE, help="Save the run, for `fuse`, `compare` and `report`.")
@click.option("--report", type=FILE, help="Write an HTML page that explains each answer.")
@json_option
@click.option(
    "--scorer",
    "scorers",
    multiple=True,
    metavar="NAME[:MODEL]",
    help="A language scorer; repeatable.",
)
@imagination_options
@click.option("--fuser", metavar="NAME[:ARG]", help="How scores become probabilities.")
@click.option("--on-demand/--no-on-demand", default=None, help="Skip costly scorers when sure.")
@click.option("--adapt/--no-adapt", default=None, help="Learn from the unlabelled texts.")
@click.option("--examples", type=FILE, help="Labelled rows to learn from.")
@click.option("--learner", metavar="NAME[:ARG]", help="What learns, with --adapt or --examples.")
@click.option("--other", multiple=True, metavar="LABEL", help="It takes what fits no other label.")
@click.option("--picture", type=click.Choice(["text", "labels"]), help="The side to imagine.")
@click.option("--multi-label", is_flag=True, default=None, help="Give every label that fits.")
@click.option("--abstain-below", type=float, help="Give no answer below this confidence.")
@click.option(
    "--target-accuracy",
    type=float,
    metavar="P",
    help="Abstain so that this share of answers, such as 0.9, is right. It needs --examples.",
)
@click.option("--executor", metavar="NAME[:ARG]", help="Spread the work over GPUs or machines.")
@click.pass_context
def solve(
    ctx: click.Context,
    /,
    *,
    texts: tuple[str, ...],
    input_file: Path | None,
    task: str | None,
    label_list: tuple[str, ...],
    labels_file: Path | None,
    columns: dict[str, str],
    encoding: str | None,
    limit: int | None,
    output: Path | None,
    save: Path | None,
    report: Path | None,
    as_json: bool,
    examples: Path | None,
    **settings: Any,
) -> None:
    """Answer texts, a file of them, or a task's data set."""
    if (texts and input_file) or not (texts or input_file or task):
        raise click.UsageError("Give one of: texts, --input FILE or --task NAME.")
    if label_list and labels_file:
        raise click.UsageError("Give --label or --labels, not both.")
    if as_json and output == _STANDARD_OUTPUT:
        raise click.UsageError("--json needs standard output, so --output must name a file.")
    labels: Labels | None = labels_file or label_list or None
    refuse_overlap([input_file, labels_file, examples], [output, save, report])
    if input_file and not (output or as_json or save or report):
        output = _STANDARD_OUTPUT
    if report:
        write_report = registry_of(ctx).find("command", "report").load()
        refuse_unwritable(report)
        save = save or Path(ctx.with_resource(tempfile.TemporaryDirectory()), "run")

    with solver_with_progress(settings) as solver:
        result = solver.solve(
            list(texts) or input_file,
            labels,
            task=task,
            limit=limit,
            columns=columns,
            encoding=encoding,
            examples=examples,
            output=output,
            save=save,
            explain=len(texts) == 1 and not as_json,
            keep_answers=bool(texts),
        )
    if report:
        ctx.invoke(write_report, run=save, output=report)
    show(result, as_json=as_json, aside=output == _STANDARD_OUTPUT)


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
        console.print(display.literal(str(result.validation)))
    if not result.answers:
        display.show_summary(console, result)
        return
    display.show_answers(console, result.answers)
    if len(result.answers) == 1 and result.answers[0].fused:
        display.show_votes(console, result.answers[0], result)
