"""Colours, from Okabe and Ito's set for colour-blind readers, for light and dark grounds."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QImage, QPalette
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
    "path": ("#ffffff", "#ffffff"),
    "none": ("#00000000", "#00000000"),
}
_ERRORS = (("#ffe8c2", "#fb9a4b", "#a32600"), ("#453220", "#a8500f", "#ffb877"))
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
    dark: bool = False

    @classmethod
    def current(cls) -> "Theme":
        return cls(QApplication.palette().window().color().lightness() < 128)

    def colour(self, role: str | tuple[Scale, float]) -> QColor:
        """Of a role, of "class N", or of a value on a scale."""
        if isinstance(role, tuple):
            return QColor(*self.shaded(np.array(role[1]), role[0]).tolist())
        if role.startswith("class "):
            return QColor(_CLASSES[int(role[6:]) % len(_CLASSES)])
        return QColor(_ROLES[role][self.dark])

    def table(self, colours: str) -> np.ndarray:
        """[256, RGBA]"""
        return _table(self, colours)

    def shaded(self, values: np.ndarray, scale: Scale) -> np.ndarray:
        known = np.isfinite(values)
        places = (np.where(known, values, 0) - scale.low) * (255 / ((scale.high - scale.low) or 1))
        return self.table(scale.colours)[places.clip(0, 255).astype(np.uint8)] * known[..., None]

    def image(self, values: np.ndarray, scale: Scale) -> QImage:
        rgba = np.ascontiguousarray(self.shaded(values, scale))
        rows, columns = values.shape
        return QImage(rgba.data, columns, rows, 4 * columns, QImage.Format.Format_RGBA8888).copy()


@cache
def _table(theme: Theme, colours: str) -> np.ndarray:
    if colours == "heat":
        return pg.colormap.get("viridis").getLookupTable(nPts=256, alpha=True)
    if colours == "errors":
        stops = [QColor(name) for name in _ERRORS[theme.dark]]
    elif colours == "signed":
        stops = [theme.colour(role) for role in ("reference", "ground", "query")]
    else:
        stops = [theme.colour("text" if colours == "ink" else colours) for _ in range(2)]
        stops[0].setAlpha(0)
    return pg.ColorMap(None, stops).getLookupTable(nPts=256, alpha=True)


def use_scheme(scheme: str) -> None:
    """ "Light", "Dark", or anything else for the system's own."""
    if scheme not in ("Light", "Dark"):
        QApplication.setPalette(QPalette())
        return
    theme = Theme(scheme == "Dark")
    palette = QPalette(
        QColor("#383c44" if theme.dark else "#f3f3f3"),
        QColor("#2a2d33" if theme.dark else "#efefef"),
    )
    palette.setColor(QPalette.ColorRole.Base, theme.colour("ground"))
    palette.setColor(QPalette.ColorRole.Highlight, QColor("#2f7fc1"))
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
    palette.setColor(QPalette.ColorRole.PlaceholderText, theme.colour("muted"))
    palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text, theme.colour("link"))
    QApplication.setPalette(palette)
