"""The public plugin API. A plugin imports from here and from `workbench.algorithms`."""

from workbench.core.dataset import SampleKind
from workbench.core.decision import Scores
from workbench.core.errors import NoInk, WorkbenchError
from workbench.core.evidence import (
    Alignment,
    Barcode,
    Contributions,
    Deformation,
    Evidence,
    Occlusion,
    PictureWall,
    PixelDifference,
    Projection,
    Table,
    Warping,
)
from workbench.core.parameters import parameter
from workbench.core.plugin import (
    Arrays,
    Classifier,
    FeatureKind,
    Features,
    Gate,
    Glyph,
    Model,
    Pool,
    Queries,
    Question,
    References,
    Representation,
    as_vectors,
)
from workbench.core.progress import report
from workbench.core.series import Series, SeriesBatch
from workbench.plugin.alignment import align
from workbench.plugin.barcodes import barcode, persistence_of
from workbench.plugin.neighbours import NeighbourClassifier, NeighbourModel

__all__ = [
    "Alignment",
    "Arrays",
    "Barcode",
    "Classifier",
    "Contributions",
    "Deformation",
    "Evidence",
    "FeatureKind",
    "Features",
    "Gate",
    "Glyph",
    "Model",
    "NeighbourClassifier",
    "NeighbourModel",
    "NoInk",
    "Occlusion",
    "PictureWall",
    "PixelDifference",
    "Pool",
    "Projection",
    "Queries",
    "Question",
    "References",
    "Representation",
    "SampleKind",
    "Scores",
    "Series",
    "SeriesBatch",
    "Table",
    "Warping",
    "WorkbenchError",
    "align",
    "as_vectors",
    "barcode",
    "parameter",
    "persistence_of",
    "report",
]
