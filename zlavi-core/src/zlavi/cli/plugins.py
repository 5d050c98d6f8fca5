"""`zlavi plugins`."""

import dataclasses
from typing import Any, get_args

import click
import msgspec

from zlavi.cli.options import json_option, registry_of
from zlavi.components.registry import DATA_KINDS, Entry, Kind
from zlavi.components.secrets import secret_options
from zlavi.data.errors import InputError


@click.command()
@click.argument("name", required=False)
@json_option
@click.pass_context
def plugins(ctx: click.Context, name: str | None, *, as_json: bool) -> None:
    """List what the installed plugins provide, or one component's options."""
    registry = registry_of(ctx)
    entries = [
        entry
        for kind in get_args(Kind)
        for entry in registry.entries
        if entry.kind == kind and name in (None, entry.factory.name, entry.full_name)
    ]
    if name and not entries:
        raise InputError(f"No plugin provides {name!r}. `zlavi plugins` lists all names.")
    records = [_describe(entry, with_options=bool(name)) for entry in entries]
    if as_json:
        listing = {"components": records, "problems": registry.problems}
        click.echo(msgspec.json.encode(listing, enc_hook=str))
        return
    from rich.console import Console

    from zlavi.cli.display import table

    console = Console()
    rows = ([one["kind"], _usage(one), one["package"], one["summary"]] for one in records)
    console.print(table(["Kind", "Name", "Package", "Summary"], rows))
    for record in records:
        if options := record.get("options"):
            rows = ([f"{record['name']}.{option}", str(value)] for option, value in options.items())
            console.print("", table(["Option for --set", "Default"], rows))
    for problem in registry.problems:
        click.secho(problem, fg="yellow", err=True)


def _describe(entry: Entry, *, with_options: bool) -> dict[str, Any]:
    factory = entry.factory
    record: dict[str, Any] = {
        "kind": entry.kind,
        "name": factory.name,
        "argument": factory.argument,
        "summary": factory.summary,
        "package": entry.package,
        "version": entry.version,
    }
    if with_options and entry.kind not in DATA_KINDS:
        declared = {option.name: _default(option) for option in dataclasses.fields(entry.load())}
        hidden = dict.fromkeys(secret_options(entry.load()), "(secret)")
        record["options"] = {**declared, **factory.defaults, **hidden}
    return record


def _default(option: dataclasses.Field[Any]) -> object:
    if callable(option.default_factory):
        return option.default_factory()
    return "(required)" if option.default is dataclasses.MISSING else option.default


def _usage(record: dict[str, Any]) -> str:
    argument = f"[:{record['argument'].upper()}]" if record["argument"] else ""
    return f"{record['name']}{argument}"
