import io
from dataclasses import dataclass

import pytest
from PIL import Image

import zlavi
from zlavi.data import pictures


def encoded(image, file_format, **options):
    buffer = io.BytesIO()
    image.save(buffer, file_format, **options)
    return zlavi.Picture(buffer.getvalue(), "sample")


def test_exif_rotation_is_applied():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert encoded(Image.new("RGB", (40, 20)), "JPEG", exif=exif).open().size == (20, 40)


@pytest.mark.parametrize(
    ("picture", "colour"),
    [
        (encoded(Image.new("RGBA", (4, 4)), "PNG"), 255),
        (encoded(Image.new("LA", (4, 4)), "PNG"), 255),
        (encoded(Image.new("P", (4, 4)), "GIF", transparency=0), 255),
        (encoded(Image.new("I;16", (4, 4), 100 * 257), "PNG"), 100),
        (encoded(Image.new("CMYK", (4, 4), (0, 0, 0, 255)), "TIFF"), 0),
    ],
)
def test_pixels_look_as_in_a_viewer(picture, colour):
    assert picture.open().getpixel((0, 0)) == (colour,) * 3


def test_damaged_and_oversized_pictures_are_refused(monkeypatch):
    whole = encoded(Image.effect_noise((64, 64), 50), "PNG")
    for data in (b"", b"<html>", whole.data[:200]):
        with pytest.raises(zlavi.UnreadablePictureError):
            zlavi.Picture(data).open()
    monkeypatch.setattr(pictures, "MAX_PIXELS", 100)
    with pytest.raises(zlavi.UnreadablePictureError, match="sample.*100 pixels"):
        whole.open()


@dataclass
class Painter(zlavi.Generator):
    fingerprint = "painter"
    batch_size = 3

    def draw(self, prompts):
        return [None if text == "no" else zlavi.Picture(b"%d" % seed) for text, seed in prompts]


def test_a_generator_never_draws_a_picture_twice():
    cache = zlavi.Cache()

    def draw(texts, **settings):
        painter = Painter().within(zlavi.Context(zlavi.Settings(**settings), cache))
        return painter.picture_ids(texts), painter.context.counts["pictures drawn"]

    (cat, withheld), drawn = draw(["cat", "no"], candidates=2)
    assert (len(set(cat)), withheld, drawn) == (2, [], 4)
    (_, more), drawn = draw(["no", "cat"], candidates=3)
    assert (more[:2], drawn) == (cat, 2)
    assert not set(cat) & set(draw(["cat"], candidates=2, seed=1)[0][0])


def test_long_drawing_is_announced_once(monkeypatch, caplog):
    clock = iter(range(0, 10_000, 30))
    monkeypatch.setattr("zlavi.components.generator.time.perf_counter", lambda: next(clock))
    painter = Painter().within(zlavi.Context(zlavi.Settings(candidates=6)))
    painter.context.progress.batches_left = 1
    painter.picture_ids(["cat"])
    (notice,) = caplog.messages
    assert "about 12 pictures at 10 s each: about 0:02:00" in notice
    assert "--picture labels" not in notice


@pytest.mark.parametrize(
    ("picture", "estimate"), [("text", "about 2,000 pictures"), ("labels", "about 4 pictures")]
)
def test_picturing_the_labels_is_offered_for_many_rows(monkeypatch, caplog, picture, estimate):
    clock = iter(range(0, 10_000, 30))
    monkeypatch.setattr("zlavi.components.generator.time.perf_counter", lambda: next(clock))
    painter = Painter().within(zlavi.Context(zlavi.Settings(candidates=2, picture=picture)))
    painter.context.progress.batches_left = 499
    painter.picture_ids(["cat", "dog"])
    (notice,) = caplog.messages
    assert estimate in notice
    assert ("`--picture labels` draws only 2 for each label" in notice) == (picture == "text")
