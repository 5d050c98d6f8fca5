"""Options that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args

import click
import msgspec

from zlavi.components.registry import Registry
from zlavi.data.settings import Precision
from zlavi.engine.solver import Solver

Command = TypeVar("Command", bound=Callable[..., Any])
FILE = click.Path(dir_okay=False, path_type=Path)
FILE_OR_DASH = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


def registry_of(ctx: click.Context) -> Registry:
    """The installed plugins, found once for each invocation."""
    if "zlavi.registry" not in ctx.meta:
        ctx.meta["zlavi.registry"] = Registry.installed()
    registry: Registry = ctx.meta["zlavi.registry"]
    return registry


@contextmanager
def with_progress(options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The options that were given, with the registry and bars on standard error."""
    from zlavi.cli.bars import Bars

    registry = registry_of(click.get_current_context())
    with Bars() as bars:
        for problem in registry.problems:
            bars.notice(problem)
        given = {name: value for name, value in options.items() if value not in (None, (), {})}
        yield given | {"registry": registry, "progress": bars}


@contextmanager
def solver_with_progress(settings: dict[str, Any]) -> Iterator[Solver]:
    """A solver that draws its progress on standard error."""
    with with_progress(settings) as arguments:
        yield Solver(**arguments)


def _parse_options(
    _ctx: click.Context, _param: click.Parameter, assignments: tuple[str, ...]
) -> dict[str, dict[str, Any]]:
    options: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        target, equals, text = assignment.partition("=")
        component, _, option = target.rpartition(".")
        if not (component and option and equals):
            raise click.BadParameter(f"{target!r} is not of the form NAME.OPTION=VALUE.")
        try:
            value = msgspec.json.decode(text) if text.startswith(("[", "{")) else text
        except msgspec.DecodeError as error:
            raise click.BadParameter(f"{target!r}: {error}.") from error
        options.setdefault(component, {})[option.replace("-", "_")] = value
    return options


set_option = click.option(
    "--set",
    "options",
    multiple=True,
    metavar="NAME.OPTION=VALUE",
    callback=_parse_options,
    help="Set a component's option. `zlavi plugins NAME` lists them.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def imagination_options(command: Command) -> Command:
    """The settings that both solving and imagining take."""
    for option in reversed([
        click.option(
            "--preset",
            metavar="NAME",
            default="fast",
            show_default=True,
            help="fast, best, paper or a plugin's: defaults that any other option overrides.",
        ),
        click.option(
            "--imaginer",
            "imaginers",
            multiple=True,
            metavar="NAME[:ARG]",
            help="Where pictures come from; repeat to pool. `text` uses the vision model "
            "without pictures, and `none` leaves it out.",
        ),
        click.option("--vision", metavar="NAME[:MODEL]", help="The vision-text model."),
        click.option("--candidates", type=int, help="Pictures to ask of each imaginer per text."),
        click.option("--precision", type=click.Choice(get_args(Precision)), help="Number format."),
        click.option("--device", help="auto, cpu, cuda, cuda:N or mps."),
        click.option("--seed", type=int, help="Seeds the sample and the generated pictures."),
        click.option("--cache/--no-cache", default=None, help="Reuse and keep results."),
        set_option,
    ]):  # fmt: skip
        command = option(command)
    return command
