"""`zlavi learn`."""

from pathlib import Path
from typing import Any

import click
import msgspec

import zlavi


@click.command()
@click.option(
    "--save",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The classifier to write, for `zlavi solve --classifier`.",
)
@click.option("--compact", is_flag=True, help="Teach a fast student that needs no model.")
@click.option("--vocabulary", metavar="MODEL", help="The encoder whose tokens the student uses.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@zlavi.solver_options
def learn(*, save: Path, as_json: bool, input_file: Path | None, **options: Any) -> None:
    """Teach a classifier from labels, examples and unlabelled texts, and save it."""
    from zlavi_learn import archive, learning

    with zlavi.solver_arguments(options) as arguments:
        learning.learn(input_file, save=save, **arguments)
    header, _ = archive.read(save)
    size = save.stat().st_size
    if as_json:
        found = {name: getattr(header, name) for name in ("labels", "validation", "compact")}
        click.echo(msgspec.json.encode(found | {"bytes": size}))
        return
    for finding in filter(None, [header.compact, header.validation]):
        click.echo(finding)
    name = click.format_filename(save)
    click.echo(f"Saved {name}: {len(header.labels):,} labels, {size / 1000:,.0f} kB.")
