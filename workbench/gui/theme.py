"""Colours, from Okabe and Ito's set for colour-blind readers, for light and dark grounds."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QFont, QImage, QPalette
from PySide6.QtWidgets import QApplication

from workbench.figures.model import Scale

_ROLES = {  # on light, on dark
    "ground": ("#ffffff", "#1c1e22"),
    "text": ("#1d2129", "#e6e8eb"),
    "muted": ("#5f6670", "#a0a6b0"),
    "link": ("#b4bac3", "#555b66"),
    "query": ("#0072b2", "#56b4e9"),
    "reference": ("#d97c00", "#e69f00"),
    "right": ("#008a64", "#2fbf95"),
    "wrong": ("#c43c00", "#ff8552"),
    "cursor": ("#e0218a", "#ff5cb4"),
    "band": ("#f2542d", "#f2542d"),
    "casing": ("#14161a", "#14161a"),
    "path": ("#ffffff", "#ffffff"),
    "none": ("#00000000", "#00000000"),
}
_ERRORS_ON_LIGHT = ("#ffe8c2", "#fb9a4b", "#a32600")
_ERRORS_ON_DARK = ("#453220", "#a8500f", "#ffb877")
_CLASSES = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#b8a800",
    "#888888",
    "#7b52ab",
    "#8c564b",
)


@dataclass(frozen=True)
class Theme:
    """Turns the colour roles and scales of figures into colours, for a light or a dark ground."""

    dark: bool = False
    family: str = ""  # of the font; empty for the application's

    @classmethod
    def current(cls) -> Theme:
        """The theme that suits the application's palette."""
        return cls(QApplication.palette().window().color().lightness() < 128)

    def font(self) -> QFont:
        return QFont(self.family) if self.family else QFont()

    def colour(self, role: str | tuple[Scale, float]) -> QColor:
        """The colour of a role, of "class N", or of a (scale, value) pair."""
        if isinstance(role, tuple):
            scale, value = role
            return QColor(*self.shaded(np.array(value), scale).tolist())
        if role.startswith("class "):
            number = int(role.removeprefix("class "))
            return QColor(_CLASSES[number % len(_CLASSES)])
        on_light, on_dark = _ROLES[role]
        return QColor(on_dark if self.dark else on_light)

    def table(self, colours: str) -> np.ndarray:
        """The colour map that a `Scale` names, as a [256, RGBA] array."""
        return _table(self, colours)

    def shaded(self, values: np.ndarray, scale: Scale) -> np.ndarray:
        """The RGBA colour of each value, on a new last axis. A non-finite value is transparent."""
        known = np.isfinite(values)
        extent = (scale.high - scale.low) or 1
        places = (np.where(known, values, 0) - scale.low) * (255 / extent)
        colours = self.table(scale.colours)[places.clip(0, 255).astype(np.uint8)]
        return colours * known[..., None]

    def image(self, values: np.ndarray, scale: Scale) -> QImage:
        """A matrix as an image in the colours of `scale`, one pixel for each value."""
        rgba = np.ascontiguousarray(self.shaded(values, scale))
        rows, columns = values.shape
        return QImage(rgba.data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888).copy()


@cache
def _table(theme: Theme, colours: str) -> np.ndarray:
    if colours == "heat":
        return pg.colormap.get("viridis").getLookupTable(nPts=256, alpha=True)
    if colours == "errors":
        names = _ERRORS_ON_DARK if theme.dark else _ERRORS_ON_LIGHT
        stops = [QColor(name) for name in names]
    elif colours == "signed":
        stops = [theme.colour(role) for role in ("reference", "ground", "query")]
    else:
        role = "text" if colours == "ink" else colours
        transparent = theme.colour(role)
        transparent.setAlpha(0)
        stops = [transparent, theme.colour(role)]
    return pg.ColorMap(None, stops).getLookupTable(nPts=256, alpha=True)


def use_scheme(scheme: str) -> None:
    """Set the application's palette to "Light", "Dark", or for anything else the system's own."""
    if scheme not in ("Light", "Dark"):
        QApplication.setPalette(QPalette())
        return
    theme = Theme(scheme == "Dark")
    button = QColor("#383c44" if theme.dark else "#f3f3f3")
    window = QColor("#2a2d33" if theme.dark else "#efefef")
    palette = QPalette(button, window)
    palette.setColor(QPalette.ColorRole.Base, theme.colour("ground"))
    palette.setColor(QPalette.ColorRole.Highlight, QColor("#2f7fc1"))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
    palette.setColor(QPalette.ColorRole.PlaceholderText, theme.colour("muted"))
    palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text, theme.colour("link"))
    QApplication.setPalette(palette)
