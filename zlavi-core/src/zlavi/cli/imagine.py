"""`zlavi imagine`."""

from pathlib import Path
from typing import Any

import click
import msgspec

from zlavi.cli.options import imagination_options, json_option, solver_with_progress
from zlavi.data.pictures import Picture
from zlavi.storage.atomic import atomic_path


@click.command()
@click.argument("text")
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder to save the pictures in, with their credits.",
)
@json_option
@imagination_options
def imagine(text: str, output: Path | None, *, as_json: bool, **settings: Any) -> None:
    """Show, and save, the pictures that a text brings to mind."""
    with solver_with_progress(settings) as solver:
        imagined = solver.imagine(text)
    records: list[dict[str, Any]] = [
        {
            "imaginer": imaginer,
            "match": match,
            "origin": picture.origin,
            "credit": picture.credit,
            "file": _save(picture, rank, output) if output else None,
        }
        for rank, (picture, imaginer, match) in enumerate(imagined, start=1)
    ]
    if as_json:
        click.echo(msgspec.json.encode({"text": text, "pictures": records}))
        return
    from rich.console import Console

    from zlavi.cli.display import sketch, table

    console = Console()
    rows = (
        [
            sketch(one.picture) if console.color_system else "",
            f"{one.match:.3f}",
            one.picture.origin,
            one.picture.credit,
        ]
        for one in imagined
    )
    console.print(table(["", "Match", "Origin", "Credit"], rows) if imagined else "No pictures.")
    if output and imagined:
        click.echo(f"Saved {len(imagined)} pictures in {output}")


def _save(picture: Picture, rank: int, folder: Path) -> str:
    """The name holds the picture's digest, so that it replaces no other picture."""
    path = folder / f"{rank:02}-{picture.id[:8]}.png"
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as draft:
        picture.open().save(draft)
    path.with_suffix(".txt").write_text(f"{picture.origin}\n{picture.credit}\n", "utf-8")
    return str(path)
