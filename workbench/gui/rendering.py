"""Pages drawn for paper: a white ground and real text, by the same views as on screen."""

import re
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontDatabase, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Table
from workbench.figures.actions import Cursor
from workbench.figures.model import FigurePage
from workbench.figures.paper import Paper
from workbench.figures.sheets import table_figure
from workbench.gui.theme import Theme
from workbench.gui.views.figure import FigureView
from workbench.io.files import naming, replacing

PICTURE_SUFFIXES = (".svg", ".pdf", ".png")
Size = tuple[int, int]
_PNG_DENSITY = 3  # pixels of a PNG for each pixel of the layout
_LAYOUT_DPI = 96
_METRES_PER_INCH = 0.0254
_POINTS_AN_INCH = 72
_TYPE_PIXELS = 11  # of a view's titles

# The default layout, in pixels.
_PAGE_WIDTH = 900
_LONE_FIGURE_WIDTH = 520
_ROW_HEIGHT = 270
_LONE_ROW_HEIGHT = 380
_TABLE_LINE_HEIGHT = 18
_TABLE_HEADING_HEIGHT = 40
_GREATEST_HEIGHT = 6000


def paper_size(page: FigurePage) -> Size:
    """A (width, height) that suits the page. All rows are as tall as its longest table needs."""
    tables = [panel for row in page.rows for panel in row if isinstance(panel, Table)]
    across = max(map(len, page.rows), default=1)
    width = _LONE_FIGURE_WIDTH if across == 1 and not tables else _PAGE_WIDTH
    table_lines = max((len(table.rows) for table in tables), default=0)
    table_height = _TABLE_LINE_HEIGHT * table_lines + _TABLE_HEADING_HEIGHT
    figure_height = _LONE_ROW_HEIGHT if len(page.rows) == 1 else _ROW_HEIGHT
    row_height = max(figure_height, table_height)
    return width, min(row_height * len(page.rows), _GREATEST_HEIGHT)


def _layout_of(paper: Paper) -> tuple[Size, float]:
    """Views have type of one size, so a page for smaller type is laid out larger and then shrunk."""
    zoom = paper.font_size / _POINTS_AN_INCH * _LAYOUT_DPI / _TYPE_PIXELS
    width, height = (round(inches * _LAYOUT_DPI / zoom) for inches in (paper.width, paper.height))
    return (width, height), zoom


def _paint_caption(painter: QPainter, caption: str, width: int, theme: Theme) -> int:
    """It returns the height that it took."""
    if not caption:
        return 0
    font = theme.font()
    font.setPixelSize(_TYPE_PIXELS)
    painter.setFont(font)
    painter.setPen(theme.colour("text"))
    area = painter.drawText(
        QRectF(6, 3, width - 12, _GREATEST_HEIGHT), Qt.TextFlag.TextWordWrap, caption
    )
    return round(area.height()) + 6


def _paint(
    page: FigurePage, size: Size, device: QPaintDevice, zoom: float = 1, family: str = ""
) -> None:
    theme = Theme(dark=False, family=family)
    view = FigureView(theme=theme)
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.show()
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)  # or a PDF holds JPEG
        painter.scale(zoom, zoom)
        painter.fillRect(QRectF(0, 0, *size), Qt.GlobalColor.white)
        top = _paint_caption(painter, page.caption, size[0], theme)
        for down, row in enumerate(page.rows):
            figures = [table_figure(panel) if isinstance(panel, Table) else panel for panel in row]
            total_weight = sum(figure.weight for figure in figures)
            tall = (size[1] - top) // len(page.rows)
            left = 0
            for figure in figures:
                wide = round(size[0] * figure.weight / total_weight)
                view.resize(wide, tall)
                view.show_figure(replace(figure, marks=None), Cursor())
                view.settle()
                target = QRectF(left, top + down * tall, wide, tall)
                view.scene().render(painter, target, QRectF(0, 0, wide, tall))
                left += wide
    view.deleteLater()


def image_of(
    page: FigurePage, size: Size, density: float = _PNG_DENSITY, family: str = ""
) -> QImage:
    """The page laid out at `size`, as an image of `density` times that size."""
    image = QImage(QSize(*size) * density, QImage.Format.Format_RGB32)
    _paint(page, size, image, density, family)
    _set_density(image, density)
    return image


def _set_density(image: QImage, density: float) -> None:
    dots_per_metre = round(_LAYOUT_DPI * density / _METRES_PER_INCH)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)


def preview_of(page: FigurePage, paper: Paper, room: QSize) -> QImage:
    size, _ = _layout_of(paper)
    return image_of(page, size, min(room.width() / size[0], room.height() / size[1]), paper.font)


def png_of(image: QImage) -> bytes:
    """The image encoded as PNG. This is slow for a large one, and may run on any thread."""
    buffer = QBuffer()
    image.save(buffer, "PNG")
    return bytes(buffer.data().data())


def rendered(page: FigurePage, path: Path, paper: Paper | None = None) -> bytes | QImage:
    """Draw a page in the format that the suffix of `path` names. It must run on the GUI thread.

    Nothing is written: pass the result to `write_rendered`. A PNG is returned as an image, so that
    another thread can do the slow encoding.
    """
    size, zoom = _layout_of(paper) if paper else (paper_size(page), 1)
    family = paper.font if paper else ""
    if family and not QFontDatabase.hasFamily(family):
        raise WorkbenchError(f"No font called {family!r} is installed")
    suffix = path.suffix.lower()
    if suffix not in PICTURE_SUFFIXES:
        raise WorkbenchError(
            f"{path}: a figure is saved as .svg, .pdf or .png, and its numbers as .csv or .npz"
        )
    if suffix == ".png":
        image = image_of(page, size, _PNG_DENSITY * zoom, family)
        _set_density(image, _PNG_DENSITY)
        return image
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    # pyqtgraph records its axes at the screen's resolution, so the file must have the same.
    dpi = round(QApplication.primaryScreen().logicalDotsPerInch())
    if paper:
        zoom *= dpi / _LAYOUT_DPI
    extent = QSizeF(*size) * zoom
    device: QSvgGenerator | QPdfWriter
    if suffix == ".svg":
        device = QSvgGenerator()
        device.setOutputDevice(buffer)
        device.setSize(extent.toSize())
        device.setViewBox(QRectF(0, 0, extent.width(), extent.height()))
        device.setDescription("")
    else:
        device = QPdfWriter(buffer)
        inches = extent / dpi
        exact = QPageSize.SizeMatchPolicy.ExactMatch
        device.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exact))
        device.setPageMargins(QMarginsF())
    device.setResolution(dpi)
    device.setTitle(page.title or "Figure")
    _paint(page, size, device, zoom, family)
    content = bytes(buffer.data().data())
    if suffix == ".svg":
        # Add a fallback: browsers do not know Qt's name for the default font, or may lack it.
        content = re.sub(rb'font-family="[^"]*', rb"\g<0>, sans-serif", content)
    return content


def write_rendered(content: bytes | QImage, path: Path) -> None:
    """Save the result of `rendered`. It may run on any thread."""
    with naming(path), replacing(path) as stream:
        stream.write(png_of(content) if isinstance(content, QImage) else content)
