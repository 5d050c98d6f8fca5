"""Pictures, and the record of what a text brought to mind."""

from __future__ import annotations

import hashlib
import io
from typing import TYPE_CHECKING, Self

from msgspec import Struct
from msgspec.structs import replace

from zlavi.data.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 80_000_000
# Pillow can also hand some formats to outside programs, which a stranger's file must not reach.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")


class UnreadablePictureError(InputError):
    """The bytes are no picture, or a damaged or oversized one."""


class Picture(Struct, frozen=True):
    """An encoded picture file, with where it came from and whom to credit."""

    data: bytes
    origin: str = ""
    credit: str = ""
    """Author and licence."""

    @classmethod
    def from_image(cls, image: Image, origin: str = "", credit: str = "") -> Self:
        """Encode a Pillow image without loss."""
        return cls(_encoded(image, "PNG", compress_level=1), origin, credit)

    @property
    def id(self) -> str:
        """A digest of the content."""
        return hashlib.blake2b(self.data, digest_size=10).hexdigest()

    def open(self, at_least: int | None = None) -> Image:
        """Decode as a viewer would show it: upright, in RGB, with transparency on white.

        With `at_least`, a large JPEG is decoded faster at a smaller size, no side below that.
        """
        from PIL import Image, ImageOps

        try:
            file = Image.open(io.BytesIO(self.data), formats=_FORMATS)
            if file.width * file.height > MAX_PIXELS:
                raise ValueError(f"it has more than {MAX_PIXELS:,} pixels")
            if at_least:
                file.draft(None, (at_least, at_least))
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith("I;16"):  # A plain conversion would clip it to white.
                image = image.convert("I").point(lambda level: level / 257)
            if image.has_transparency_data:
                white = Image.new("RGBA", image.size, "white")
                image = Image.alpha_composite(white, image.convert("RGBA"))
            return image.convert("RGB")
        except Exception as error:  # Pillow's decoders raise many unrelated types.
            name = self.origin or self.id
            raise UnreadablePictureError(f"Cannot read the picture {name}: {error}") from error

    def thumbnail(self, side: int = 128) -> Self:
        """A small WebP copy with the same origin and credit."""
        image = self.open(side)
        image.thumbnail((side, side))
        return replace(self, data=_encoded(image, "WEBP", quality=70, method=2))


class Imagination(Struct, frozen=True):
    """The candidates that one imaginer gave for one text. The lists run in its own order."""

    text: str
    imaginer: str
    pictures: list[str]
    """Picture ids."""
    match: list[float]
    """How well each picture fits `text`. The best across all imaginers are kept."""
    weight: list[float]
    """Each picture's share in the score: zero unless it was kept."""
    option: int | None = None
    """The option that `text` stands for, or None if it is the question's text."""
    scores: list[list[float]] = []
    """Each picture's score for every option, or for just that one."""


def _encoded(image: Image, file_format: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, file_format, **options)
    return buffer.getvalue()
