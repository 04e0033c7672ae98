"""The built-in plugins. They register through an entry point, as outside plugins do."""

from workbench_plugins.classifiers.dtw import Dtw
from workbench_plugins.classifiers.template import Template
from workbench_plugins.representations.contour import Contour
from workbench_plugins.representations.plain import Pixels, PlainSeries
from workbench_plugins.representations.walk import BoundaryWalk

__all__ = ["BoundaryWalk", "Contour", "Dtw", "Pixels", "PlainSeries", "Template"]
