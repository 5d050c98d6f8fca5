import numpy as np
import pytest
from PIL import Image, ImageColor

import zlavi
from zlavi_gallery import folder as folder_module
from zlavi_gallery.folder import Folder
from zlavi_gallery.index import Index
from zlavi_gallery.pictograms import Pictograms


class Colours:
    """An embedding space in which a picture is its first pixel, and a text the colour it names."""

    model = revision = fingerprint = "colours"

    def queries(self, texts):
        return zlavi.unit(np.array([ImageColor.getrgb(text) for text in texts], np.float32))

    def hubness(self, pictures):
        return np.zeros(len(pictures))

    def embed_pictures(self, ids, load):
        return {id_: zlavi.unit(np.float32(load(id_).open().getpixel((0, 0)))) for id_ in ids}


def nearest(imaginer, text, encoder=None):
    (found,) = imaginer.candidates([text], encoder or Colours())
    return [imaginer.picture(id_).origin for id_ in found.ids]


def paint(path, colour):
    path.parent.mkdir(exist_ok=True)
    Image.new("RGB", (32, 32), colour).save(path)


def test_a_folder_is_searched_whole(tmp_path):
    for name, colour in {
        "a.PNG": "red",
        "sub/b.jpg": "orange",
        "c.webp": "blue",
        ".hidden/d.png": "red",
    }.items():
        paint(tmp_path / name, colour)
    (tmp_path / "notes.txt").write_text("no picture")
    assert nearest(Folder(str(tmp_path)), "red") == ["a.PNG", "sub/b.jpg", "c.webp"]


def test_a_missing_empty_or_huge_folder_is_explained(tmp_path, monkeypatch):
    with pytest.raises(zlavi.UnavailableError, match="no gallery folder"):
        Folder(str(tmp_path / "absent"))
    with pytest.raises(zlavi.InputError, match="no readable picture"):
        nearest(Folder(str(tmp_path)), "red")
    paint(tmp_path / "a.png", "red")
    monkeypatch.setattr(folder_module, "MAX_PICTURES", 0)
    with pytest.raises(zlavi.InputError, match="more than 0 pictures"):
        nearest(Folder(str(tmp_path)), "red")


@pytest.mark.integration
def test_only_changed_files_are_indexed_again_and_bad_ones_are_counted(tmp_path, monkeypatch):
    import tiny_models

    gallery, read = tmp_path / "gallery", []
    settings = {
        "scorers": "none",
        "vision": tiny_models.clip(tmp_path / "model"),
        "imaginers": f"gallery:{gallery}",
    }
    real = folder_module.read_picture
    monkeypatch.setattr(
        folder_module, "read_picture", lambda *given: read.append(given[0].name) or real(*given)
    )

    def run():
        read.clear()
        result = zlavi.solve(["a fox"], ["sport", "cooking"], on_demand=False, **settings)
        return result.counts["unreadable pictures"], set(read), result.answers[0].scores["pictures"]

    paint(gallery / "a.png", "red")
    paint(gallery / "b.png", "blue")
    (gallery / "broken.jpg").write_bytes(b"<html>")
    (gallery / "dangling.png").symlink_to("nowhere")
    unreadable, files, scores = run()
    assert (unreadable, files) == (2, {"a.png", "b.png", "broken.jpg"})
    assert run() == (2, set(), scores)
    paint(gallery / "b.png", "green")
    _, files, changed = run()
    assert files == {"b.png"}
    assert changed != scores


@pytest.mark.integration
def test_the_shipped_embeddings_are_the_live_models():
    from zlavi_clip.space import Space
    from zlavi_clip.through_transformers import TransformersVision

    context = zlavi.Context(zlavi.Settings(precision="fp32"))
    space, pictograms = Space(TransformersVision().within(context)), Pictograms()
    shipped = pictograms.embeddings(space)
    assert "embeddings" not in context.cache.usage()
    assert list(shipped) == pictograms.ids()
    for id_, live in space.embed_pictures(pictograms.ids()[::233], pictograms.picture).items():
        assert live @ shipped[id_] > 0.999
    assert "banana" in nearest(pictograms, "a banana", space)[0]


def test_a_pictogram_is_credited():
    picture = Pictograms().picture(next(id_ for id_ in Pictograms().ids() if "1F34E" in id_))
    assert (picture.origin, picture.open().size) == ("🍎 red apple", (224, 224))
    assert "OpenMoji" in picture.credit


def write_index(folder, vectors, model="colours"):
    np.save(folder / "embeddings.npy", vectors)
    (folder / "pictures.txt").write_text("".join(f"{row}.png\n" for row in range(len(vectors))))
    (folder / "model.txt").write_text(model)
    return Index(str(folder))


@pytest.mark.parametrize("rows", [3, 16_390])
def test_an_index_finds_what_a_plain_sort_does(tmp_path, rows):
    pytest.importorskip("faiss")
    vectors = np.random.default_rng(0).normal(size=(rows, 3)).astype(np.float16)
    vectors[-1] = [9, 0, 0]
    paint(tmp_path / f"{rows - 1}.png", "red")
    index = write_index(tmp_path, vectors)
    expected = np.argsort(-zlavi.unit(vectors.astype(float))[:, 0])[:50]
    assert nearest(index, "red") == [f"{row}.png" for row in expected]
    assert index.picture(f"x-{rows - 1}").open().getpixel((0, 0)) == (255, 0, 0)


@pytest.mark.parametrize(
    ("vectors", "model", "message"),
    [
        (np.ones((2, 3)), "other", "embedded with other"),
        (np.ones((2, 5)), "colours", "5 dimensions"),
        (np.array([[1, 1, 1], [1, np.nan, 1]]), "colours", "Embedding 2 .* not finite"),
    ],
)
def test_a_wrong_index_is_explained(tmp_path, vectors, model, message):
    pytest.importorskip("faiss")
    with pytest.raises(zlavi.InputError, match=message):
        nearest(write_index(tmp_path, vectors, model), "red")
