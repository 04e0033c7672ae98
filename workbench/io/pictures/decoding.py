"""Picture files as they should look: upright, opaque, and uint8 grey or RGB."""

import io
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from workbench.algorithms.pixels import flattened, opaque, to_bytes
from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.io.files import naming
from workbench.io.pictures.pdf import is_pdf, render_pages
from workbench.io.sources import Entry, entry_of

# Only these decoders ever run. Pillow's EPS reader, for one, would start Ghostscript.
FORMATS = ("PNG", "JPEG", "BMP", "PPM", "GIF", "TIFF", "WEBP", "JPEG2000", "AVIF")
SUFFIXES = (
    ".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".pbm", ".pgm",
    ".ppm", ".pnm", ".jp2", ".j2k", ".avif", ".heic", ".heif",
)  # fmt: skip
_DAMAGE = (SyntaxError, ValueError, EOFError, TypeError, KeyError, RuntimeError, struct.error)
_PNG_HEADER = struct.Struct(">8s8xIIBB")  # signature, width, height, bits, colour type
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_END = b"IEND\xaeB`\x82"
_PNG_EXTRAS = re.compile(rb"tRNS|eXIf|iTXt|iCCP|Raw profile")  # these may change or turn the pixels
_SMALL_PICTURE = 1 << 18  # pixels


def is_picture(entry: Entry) -> bool:
    """Judged by its suffix or, failing that, by its content."""
    if entry.name.lower().endswith(SUFFIXES):
        return True
    try:
        with entry.open() as stream, _decoding(), _opened(stream):
            return True
    except WorkbenchError, OSError:
        return False


def is_page_file(path: Path) -> bool:
    """Whether `path` is a picture or a PDF, which `read_pages` takes."""
    if not path.is_file():
        return False
    return path.suffix.lower() == ".pdf" or is_picture(entry_of(path)) or is_pdf(entry_of(path))


def _opened(stream: BinaryIO) -> Image.Image:
    """From a stream, since Pillow scrambles a turned TIFF file that it can map into memory."""
    formats = list(FORMATS)
    if stream.read(8)[4:] == b"ftyp":
        from pillow_heif import register_heif_opener

        register_heif_opener()
        formats.append("HEIF")
    stream.seek(0)
    return Image.open(stream, formats=formats)


def to_png(pixels: np.ndarray) -> bytes:
    """Encode grey or RGB pixels as PNG."""
    if pixels.ndim != 2:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    _, encoded = cv2.imencode(".png", pixels)
    return encoded.tobytes()


def from_png(data: bytes) -> np.ndarray:
    """Decode a PNG to uint8 grey or RGB pixels."""
    with _decoding(), Image.open(io.BytesIO(data), formats=["PNG"]) as image:
        limits.require_within(image.width * image.height, limits.PIXELS, "pixels")
        return pixels_of(image)


def read_pages(path: Path) -> Iterator[np.ndarray]:
    """The pages of a picture or PDF, one at a time. The content decides the format, not the name."""
    with naming(path):
        if not path.stat().st_size:
            raise WorkbenchError("the file is empty")
        if is_pdf(entry_of(path)):
            yield from render_pages(path)
            return
        with path.open("rb") as stream:
            yield from _pages_in(stream)


def _pages_in(stream: BinaryIO, first: int = 0) -> Iterator[np.ndarray]:
    with _decoding():
        image = _opened(stream)
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    limits.require_within(count, limits.PAGES, "pages")
    for page in range(first, count):
        with _decoding():
            if page:
                image.seek(page)
            limits.require_within(image.width * image.height, limits.PIXELS, "pixels")
            ImageOps.exif_transpose(image, in_place=True)
            pixels = pixels_of(image)
        yield pixels


def page_in(entry: Entry, number: int) -> np.ndarray:
    """One page, from 1, of a picture or PDF that may lie in an archive."""
    data = entry.read()
    first = number - 1
    for pixels in (
        render_pages(data, first) if is_pdf(entry) else _pages_in(io.BytesIO(data), first)
    ):
        return pixels
    raise WorkbenchError(f"it has no page {number}")


def decoded(data: bytes) -> np.ndarray:
    """A picture file's first page, as uint8 grey or RGB."""
    if not data:
        raise WorkbenchError("the file is empty")
    if _is_a_small_grey_png(data):
        # Sets have thousands of these. OpenCV takes a quarter of Pillow's time, and frees the GIL.
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
        if pixels is None:
            raise WorkbenchError("the picture is damaged")
        return pixels
    return next(_pages_in(io.BytesIO(data)))


def _is_a_small_grey_png(data: bytes) -> bool:
    if len(data) < _PNG_HEADER.size or not data.endswith(_PNG_END):
        return False
    signature, width, height, bits, colour_type = _PNG_HEADER.unpack_from(data)
    is_grey = signature == _PNG_SIGNATURE and colour_type == 0 and bits <= 8
    return is_grey and 0 < width * height <= _SMALL_PICTURE and not _PNG_EXTRAS.search(data)


def read_picture(path: Path) -> np.ndarray:
    """The first page of a picture or PDF, as uint8 grey or RGB."""
    return next(read_pages(path))


@contextmanager
def _decoding() -> Iterator[None]:
    """Turn what Pillow raises for a bad file into a `WorkbenchError`. System errors pass."""
    try:
        yield
    except WorkbenchError:
        raise
    except Image.DecompressionBombError:
        raise WorkbenchError(f"it is past the limit of {limits.PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise WorkbenchError(
            "it is damaged, or not a picture in a format that can be read"
        ) from None
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.strerror:
            raise
        raise WorkbenchError(f"the picture is damaged ({error})") from None


# limits.PIXELS is the guard; Pillow would warn a little below it.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def pixels_of(image: Image.Image) -> np.ndarray:
    """A Pillow image of any mode as opaque uint8 grey or RGB."""
    is_deep_grey = image.mode in ("F", "I") or image.mode.startswith("I;16")
    if is_deep_grey:
        values = np.array(image)
        grey = to_bytes(values)
        if "transparency" not in image.info:
            return grey
        alpha = np.where(values == image.info["transparency"], 0, 255)
        return opaque(grey[..., None], alpha)[..., 0]
    if image.has_transparency_data:
        return flattened(np.asarray(image.convert("RGBA")))
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))
