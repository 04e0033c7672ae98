"""Pages drawn for paper: a white ground and real text, by the same views as on screen."""

import re
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Table
from workbench.figures.actions import Cursor
from workbench.figures.model import FigurePage
from workbench.figures.sheets import table_figure
from workbench.gui.theme import Theme
from workbench.gui.views.figure import FigureView
from workbench.io.files import naming, replacing

PICTURE_SUFFIXES = (".svg", ".pdf", ".png")
Size = tuple[int, int]
_PNG_DENSITY = 3


def paper_size(page: FigurePage) -> Size:
    across, tables = (
        max(map(len, page.rows), default=1),
        [len(p.rows) for row in page.rows for p in row if isinstance(p, Table)],
    )
    tall = max(380 if len(page.rows) == 1 else 270, 18 * max(tables, default=0) + 40)
    return (520 if across == 1 and not tables else 900), min(tall * len(page.rows), 6000)


def _paint(page: FigurePage, size: Size, device: QPaintDevice, zoom: float = 1) -> None:
    view = FigureView(theme=Theme(dark=False))
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.show()
    with QPainter(device) as painter:
        painter.scale(zoom, zoom)
        painter.fillRect(QRectF(0, 0, *size), Qt.GlobalColor.white)
        for down, row in enumerate(page.rows):
            figures = [table_figure(panel) if isinstance(panel, Table) else panel for panel in row]
            left, tall = 0, size[1] // len(page.rows)
            for figure in figures:
                wide = round(size[0] * figure.weight / sum(other.weight for other in figures))
                view.resize(wide, tall)
                view.show_figure(replace(figure, marks=None), Cursor())
                view.settle()
                view.scene().render(
                    painter, QRectF(left, down * tall, wide, tall), QRectF(0, 0, wide, tall)
                )
                left += wide
    view.deleteLater()


def image_of(page: FigurePage, size: Size, density: float = _PNG_DENSITY) -> QImage:
    image = QImage(QSize(*size) * density, QImage.Format.Format_RGB32)
    _paint(page, size, image, density)
    for set_density in (image.setDotsPerMeterX, image.setDotsPerMeterY):
        set_density(round(96 * density / 0.0254))
    return image


def png_of(image: QImage) -> bytes:
    """Slow for a large image, and safe on any thread."""
    buffer = QBuffer()
    image.save(buffer, "PNG")
    return bytes(buffer.data().data())


def rendered(page: FigurePage, path: Path, size: Size | None = None) -> bytes | QImage:
    """For the file at `path`; a PNG is left to be encoded. It must run on the GUI thread."""
    size, suffix, buffer = size or paper_size(page), path.suffix.lower(), QBuffer()
    if suffix not in PICTURE_SUFFIXES:
        raise WorkbenchError(
            f"{path}: a figure is saved as .svg, .pdf or .png, and its numbers as .csv or .npz"
        )
    if suffix == ".png":
        return image_of(page, size)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    dpi = round(
        QApplication.primaryScreen().logicalDotsPerInch()
    )  # pyqtgraph records its axes at this
    device: QSvgGenerator | QPdfWriter
    if suffix == ".svg":
        device = QSvgGenerator()
        device.setOutputDevice(buffer)
        device.setSize(QSize(*size))
        device.setViewBox(QRectF(0, 0, *size))
        device.setDescription("")
    else:
        device = QPdfWriter(buffer)
        device.setPageSize(
            QPageSize(
                QSizeF(*size) / dpi, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch
            )
        )
        device.setPageMargins(QMarginsF())
    device.setResolution(dpi)
    device.setTitle(page.title or "Figure")
    _paint(page, size, device)
    content = bytes(buffer.data().data())
    # Browsers do not know Qt's name for the default font, and readers may lack the one that it chose.
    return (
        re.sub(rb'font-family="[^"]*', rb"\g<0>, sans-serif", content)
        if suffix == ".svg"
        else content
    )


def write_rendered(content: bytes | QImage, path: Path) -> None:
    with naming(path), replacing(path) as stream:
        stream.write(png_of(content) if isinstance(content, QImage) else content)
