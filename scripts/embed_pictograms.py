"""Embed the pictograms and their keywords with the default models, for zlavi-gallery to ship."""

import json
from pathlib import Path

import click
import numpy as np

import zlavi
from zlavi_clip.space import Space
from zlavi_clip.through_transformers import TransformersVision
from zlavi_gallery.pictograms import SHIPPED, Pictograms
from zlavi_sbert.encoders import Encoders


@click.command(help=__doc__)
@click.argument("openmoji", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(openmoji: Path) -> None:
    """OPENMOJI is data/openmoji.json of the npm package. Few bits keep the file small."""
    settings = zlavi.Settings()
    context = zlavi.Context(settings, zlavi.Cache(settings.cache_folder))
    space, encoders = Space(TransformersVision().within(context)), Encoders().within(context)
    embeddings = Pictograms().embeddings(space)
    by_code = {
        one["hexcode"].removesuffix("-FE0F"): one for one in json.loads(openmoji.read_bytes())
    }
    entries = [by_code[id_.partition("-")[2]] for id_ in embeddings]
    texts = list(map(keywords, entries))
    # Filled in for both kinds of text, so that any language can search them.
    vectors = sum(encoders.embed_texts(texts, [english] * len(texts)) for english in (True, False))
    step = abs(vectors).max() / 127
    np.savez_compressed(
        str(SHIPPED),
        encoder=[space.model, space.revision],
        embedder=[encoders.card.model, encoders.card.revision],
        ids=list(embeddings),
        names=[entry["annotation"] for entry in entries],
        vectors=np.array(list(embeddings.values()), np.float16),
        keywords=np.round(vectors / step).astype(np.int8),
        keyword_step=step,
    )
    print(f"Wrote {len(embeddings):,} pictograms to {SHIPPED}")


def keywords(entry: dict[str, str]) -> str:
    """A pictogram's name, and its tags."""
    tags = (tag.strip() for tag in f"{entry['tags']},{entry['openmoji_tags']}".split(","))
    listed = ", ".join(dict.fromkeys(filter(None, tags)))
    return f"{entry['annotation']}: {listed}" if listed else entry["annotation"]


if __name__ == "__main__":
    main()
