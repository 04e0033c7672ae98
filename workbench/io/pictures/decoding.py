"""Picture files as they should look: upright, opaque, and uint8 grey or RGB."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from workbench.algorithms.pixels import flattened, opaque, to_bytes
from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.io.files import naming
from workbench.io.pictures.pdf import is_pdf, render_pages

# Only these decoders ever run. Pillow's EPS reader, for one, would start Ghostscript.
FORMATS = ("PNG", "JPEG", "BMP", "PPM", "GIF", "TIFF", "WEBP")
SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".tif",
    ".tiff",
    ".bmp",
    ".webp",
    ".gif",
    ".pbm",
    ".pgm",
    ".ppm",
    ".pnm",
)


def is_picture(path: Path) -> bool:
    """Whether `path` is a picture file, judged by its suffix or, failing that, by its content."""
    if not path.is_file():
        return False
    if path.suffix.lower() in SUFFIXES:
        return True
    try:
        with _decoding(), Image.open(path, formats=FORMATS):
            return True
    except (WorkbenchError, OSError):
        return False


def is_page_file(path: Path) -> bool:
    """Whether `path` is a picture or a PDF, which `read_pages` takes."""
    if is_picture(path):
        return True
    return path.is_file() and (path.suffix.lower() == ".pdf" or is_pdf(path))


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
        if is_pdf(path):
            yield from render_pages(path)
            return
        with _decoding():
            image = Image.open(path, formats=FORMATS)
        with closing(image):
            with _decoding():
                count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            limits.require_within(count, limits.PAGES, "pages")
            for page in range(count):
                with _decoding():
                    image.seek(page)
                    limits.require_within(image.width * image.height, limits.PIXELS, "pixels")
                    ImageOps.exif_transpose(image, in_place=True)
                    pixels = pixels_of(image)
                yield pixels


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
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, KeyError, struct.error) as error:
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
