"""The public plugin API. A plugin imports from here and from `workbench.algorithms`."""

from workbench.core.counterfactuals import (
    USUAL,
    Case,
    Change,
    Counterfactual,
    Observation,
    Proposal,
    Setup,
)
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
from workbench.core.series import Series, SeriesBatch, standardised
from workbench.core.wording import counted, listed
from workbench.plugin.alignment import align
from workbench.plugin.barcodes import barcode, persistence_of
from workbench.plugin.neighbours import NeighbourClassifier, NeighbourModel

__all__ = [
    "USUAL",
    "Alignment",
    "Arrays",
    "Barcode",
    "Case",
    "Change",
    "Classifier",
    "Contributions",
    "Counterfactual",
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
    "Observation",
    "Occlusion",
    "PictureWall",
    "PixelDifference",
    "Pool",
    "Projection",
    "Proposal",
    "Queries",
    "Question",
    "References",
    "Representation",
    "SampleKind",
    "Scores",
    "Series",
    "SeriesBatch",
    "Setup",
    "Table",
    "Warping",
    "WorkbenchError",
    "align",
    "as_vectors",
    "barcode",
    "counted",
    "listed",
    "parameter",
    "persistence_of",
    "report",
    "standardised",
]
