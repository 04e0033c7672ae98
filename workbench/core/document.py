"""The user's work as one value, which is what undo steps through and a project file holds."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from workbench.core.causes import Diagnosis
from workbench.core.dataset import Dataset
from workbench.core.findings import Audit, Sweep
from workbench.core.page import LabelledBox, Lattice, Mark, ScanSettings
from workbench.core.pairs import SeriesPair
from workbench.core.result import Result
from workbench.core.spec import PipelineSpec, Protocol

Affine = tuple[tuple[float, float, float], tuple[float, float, float]]
IDENTITY: Affine = ((1, 0, 0), (0, 1, 0))


def new_key() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True, eq=False)
class ScanPage:
    """The scan is kept whole. `view` turns and crops it into the page, on which the boxes lie."""

    name: str
    png: bytes = field(repr=False)
    size: tuple[int, int]  # the page's width and height
    view: Affine = IDENTITY
    settings: ScanSettings = field(default_factory=ScanSettings)
    marks: tuple[Mark, ...] = ()
    key: str = field(default_factory=new_key)  # stays with the page through every edit
    lattices: tuple[Lattice, ...] = ()
    truth: tuple[LabelledBox, ...] | None = None  # on the scan, to judge the marks by

    @property
    def matrix(self) -> np.ndarray:
        return np.array([*self.view, (0, 0, 1)], np.float64)


@dataclass(frozen=True, eq=False)
class Run:
    """A finished evaluation. Its result knows its samples by id, so it outlasts their edits."""

    title: str
    result: Result


@dataclass(frozen=True, eq=False)
class Embeddings:
    """A vector for each of some samples, made by a model elsewhere."""

    name: str
    ids: np.ndarray = field(repr=False)
    vectors: np.ndarray = field(repr=False)


@dataclass(frozen=True, eq=False)
class Document:
    dataset: Dataset
    spec: PipelineSpec
    protocol: Protocol
    pages: tuple[ScanPage, ...] = ()
    runs: tuple[Run, ...] = ()
    audit: Audit | None = None
    sweep: Sweep | None = None
    ids_used: int = 0  # undo does not lower it, so an id is never given twice
    filters: Mapping[str, str] = field(default_factory=dict)  # saved conditions, by their names
    embeddings: Embeddings | None = None
    notes: str = ""  # the user's, for the report
    diagnoses: Mapping[int, Diagnosis] = field(default_factory=dict)  # by their runs' places

    @property
    def next_id(self) -> int:
        return max(self.ids_used, int(self.dataset.ids.max(initial=-1)) + 1)

    def diagnosis_of(self, run: Run | None) -> Diagnosis | None:
        return self.diagnoses.get(self.runs.index(run)) if run in self.runs else None

    def page(self, key: str) -> ScanPage | None:
        return next((page for page in self.pages if page.key == key), None)


@dataclass(frozen=True, eq=False)
class View:
    """What was on screen. Runs and pages are named by their places in the document."""

    workspace: str = "Inspect"
    sample: int | None = None  # the id of the one in focus
    drawing: np.ndarray | None = None  # what was on the pad
    page: int = 0
    run: int | None = None
    compared: tuple[int, int] | None = None
    condition: str = ""  # of the filter
    pair: SeriesPair | None = None  # of the Align workspace, unless that has its example


@dataclass(frozen=True, eq=False)
class Project:
    document: Document
    view: View = field(default_factory=View)
