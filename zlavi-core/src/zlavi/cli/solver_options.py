"""The options that `zlavi solve` shares with plugins' commands, such as `zlavi learn`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click
from click.core import ParameterSource

from zlavi.cli.options import FILE, FILE_OR_DASH, Command, imagination_options, with_progress


def _parse_columns(
    _ctx: click.Context, _param: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{bad[0]!r} is not of the form FIELD=COLUMN, such as text=Body.")
    columns = dict(pair.split("=", 1) for pair in pairs)
    if len(columns) < len(set(pairs)):
        raise click.BadParameter("A field is named twice. To join columns, write text=A,B.")
    return columns


_OPTIONS = [
    click.option(
        "--input", "input_file", type=FILE_OR_DASH, help="A table or list of texts, or -."
    ),
    click.option(
        "--task", metavar="NAME", help="A data set to solve, or how to word your own rows."
    ),
    click.option(
        "--label",
        "label_list",
        multiple=True,
        help="A possible answer, or 'NAME :: DESCRIPTION'; repeat for each.",
    ),
    click.option("--labels", "labels_file", type=FILE, help="A file of labels, one on each line."),
    click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="FIELD=COLUMN",
        callback=_parse_columns,
        help="Which column holds what, such as text=Body, text=Subject,Body, sheet=Tickets or "
        "header=3. gold= ignores a column.",
    ),
    click.option(
        "--encoding", metavar="NAME", help="The encoding of --input. By default it is detected."
    ),
    click.option("--limit", type=int, help="Solve a seeded random sample of this many rows."),
    click.option("--data-dir", help="A folder with the data sets, in place of downloads."),
    click.option(
        "--scorer",
        "scorers",
        multiple=True,
        metavar="NAME[:MODEL]",
        help="A language scorer; repeatable.",
    ),
    imagination_options,
    click.option("--fuser", metavar="NAME[:ARG]", help="How scores become probabilities."),
    click.option("--on-demand/--no-on-demand", default=None, help="Skip costly scorers when sure."),
    click.option("--adapt/--no-adapt", default=None, help="Learn from the unlabelled texts."),
    click.option("--examples", type=FILE, help="Labelled rows to learn from."),
    click.option(
        "--learner", metavar="NAME[:ARG]", help="What learns, with --adapt or --examples."
    ),
    click.option(
        "--other", multiple=True, metavar="LABEL", help="It takes what fits no other label."
    ),
    click.option("--picture", type=click.Choice(["text", "labels"]), help="The side to imagine."),
    click.option("--multi-label", is_flag=True, default=None, help="Give every label that fits."),
    click.option("--abstain-below", type=float, help="Give no answer below this confidence."),
    click.option(
        "--target-accuracy",
        type=float,
        metavar="P",
        help="Abstain so that this share of answers, such as 0.9, is right. It needs --examples.",
    ),
    click.option("--executor", metavar="NAME[:ARG]", help="Spread the work over GPUs or machines."),
]


def solver_options(command: Command) -> Command:
    """Give a command `--input`, as `input_file`, and all that `solver_arguments` reads."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@contextmanager
def solver_arguments(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The options that were given, as keyword arguments of `zlavi.solve`, with progress bars."""
    arguments = dict(options)
    label_list, labels_file = arguments.pop("label_list"), arguments.pop("labels_file")
    if label_list and labels_file:
        raise click.UsageError("Give --label or --labels, not both.")
    arguments["labels"] = labels_file or label_list
    if click.get_current_context().get_parameter_source("preset") is ParameterSource.DEFAULT:
        del arguments["preset"]
    with with_progress(arguments) as given:
        yield given
