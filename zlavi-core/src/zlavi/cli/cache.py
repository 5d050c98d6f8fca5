"""`zlavi cache`."""

import click
import msgspec

from zlavi.cli.options import json_option
from zlavi.data.errors import InputError
from zlavi.data.settings import Settings
from zlavi.storage.cache import Cache


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def cache(ctx: click.Context, *, as_json: bool) -> None:
    """Show and prune what is stored."""
    ctx.obj = store = Cache(Settings().cache_folder)
    if ctx.invoked_subcommand:
        return
    usage = store.usage()
    if as_json:
        kinds = {kind: {"entries": count, "bytes": size} for kind, (count, size) in usage.items()}
        click.echo(msgspec.json.encode({"path": str(store.path), "kinds": kinds}))
        return
    from rich.console import Console
    from rich.filesize import decimal

    from zlavi.cli.display import table

    click.echo(store.path)
    rows = ([kind, f"{count:,}", decimal(size)] for kind, (count, size) in usage.items())
    Console().print(table(["Kind", "Entries", "Size"], rows) if usage else "The cache is empty.")


@cache.command()
@click.option("--kind", help="Only this kind, as `zlavi cache` lists it.")
@click.option("--older-than", type=click.FloatRange(0), metavar="DAYS", help="Only older entries.")
@click.pass_obj
def prune(store: Cache, kind: str | None, older_than: float | None) -> None:
    """Remove some entries."""
    if kind is None and older_than is None:
        raise click.UsageError("Give --kind or --older-than. `zlavi cache clear` removes all.")
    if kind is not None and kind not in (held := store.usage()):
        raise InputError(f"The cache holds no {kind!r}. It holds: {', '.join(held) or 'nothing'}.")
    click.echo(f"Removed {store.prune(kind, older_than or 0):,} entries.")


@cache.command()
@click.pass_obj
def clear(store: Cache) -> None:
    """Remove everything, even from a damaged cache."""
    store.delete_files()
    click.echo(f"Removed {store.path}")
