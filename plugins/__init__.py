"""The built-in plugins. They register through an entry point, as outside plugins do."""

from workbench_plugins.classifiers.barycentres import Barycentres
from workbench_plugins.classifiers.dtw import Dtw
from workbench_plugins.classifiers.elastic import Elastic
from workbench_plugins.classifiers.knn import Knn
from workbench_plugins.classifiers.lda import Lda
from workbench_plugins.classifiers.mlp import Mlp
from workbench_plugins.classifiers.network.classifier import OwnModel
from workbench_plugins.classifiers.scikit import ScikitLearn
from workbench_plugins.classifiers.tangent import Tangent
from workbench_plugins.classifiers.template import Template
from workbench_plugins.classifiers.tuned import Tuned
from workbench_plugins.counterfactuals.data import UnseenStyle, WrongLabel, WrongReference
from workbench_plugins.counterfactuals.ink import BrokenStroke, ClosedGap, Pose, StrayInk
from workbench_plugins.counterfactuals.pipeline import Band, Outvoted, Shortlist, ShutOut, Start
from workbench_plugins.gates.betti import BettiGate
from workbench_plugins.representations.chaincode import ChainCode
from workbench_plugins.representations.contour import Contour
from workbench_plugins.representations.persistence import PersistenceFeatures
from workbench_plugins.representations.plain import Pixels, PlainSeries
from workbench_plugins.representations.walk import BoundaryWalk

__all__ = [
    "Band",
    "Barycentres",
    "BettiGate",
    "BoundaryWalk",
    "BrokenStroke",
    "ChainCode",
    "ClosedGap",
    "Contour",
    "Dtw",
    "Elastic",
    "Knn",
    "Lda",
    "Mlp",
    "Outvoted",
    "OwnModel",
    "PersistenceFeatures",
    "Pixels",
    "PlainSeries",
    "Pose",
    "ScikitLearn",
    "Shortlist",
    "ShutOut",
    "Start",
    "StrayInk",
    "Tangent",
    "Template",
    "Tuned",
    "UnseenStyle",
    "WrongLabel",
    "WrongReference",
]
