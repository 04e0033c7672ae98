"""PDF pages as pictures."""

import codecs
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core import limits
from workbench.core.errors import WorkbenchError
from workbench.io.sources import Entry

DPI = 200
_POINTS_PER_INCH = 72
_LONGEST_ENLARGED = 4000  # pixels; no page is enlarged past this
_pdfium = threading.RLock()  # PDFium is not thread-safe


def is_pdf(entry: Entry) -> bool:
    """Whether the file begins as a PDF does, whatever its name."""
    with entry.open() as stream:
        return stream.read(1024).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"%PDF-")


def render_pages(file: Path | bytes, first: int = 0) -> Iterator[np.ndarray]:
    """Each page from the `first` on, as uint8 RGB, at `DPI` unless the page is very large."""
    import pypdfium2

    try:
        with _pdfium:
            document = pypdfium2.PdfDocument(file)
            document.init_forms()  # or what was typed into a form's fields is not drawn
        try:
            limits.require_within(len(document), limits.PAGES, "pages")
            for number in range(first, len(document)):
                with _pdfium:
                    pixels = _render_and_close(document[number])
                yield pixels
        finally:
            with _pdfium:
                document.close()
    except pypdfium2.PdfiumError as error:
        raise WorkbenchError(f"the PDF is damaged or locked ({error})") from None


def _render_and_close(page: Any) -> np.ndarray:
    wide, tall = page.get_size()
    # A scan saved at 72 dpi has a page of a metre or more, and needs no enlarging.
    scale = max(1, min(DPI / _POINTS_PER_INCH, _LONGEST_ENLARGED / max(wide, tall)))
    limits.require_within(round(wide * tall * scale**2), limits.PIXELS, "pixels")
    bitmap = page.render(scale, rev_byteorder=True)
    pixels = bitmap.to_numpy()[..., :3].copy()
    bitmap.close()
    page.close()
    return pixels
