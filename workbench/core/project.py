"""Everything that a project file holds."""

import secrets
from dataclasses import dataclass, field

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.page import Mark, ScanSettings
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
    key: str = field(default_factory=new_key)

    @property
    def matrix(self) -> np.ndarray:
        return np.array([*self.view, (0, 0, 1)], np.float64)


@dataclass(frozen=True, eq=False)
class Run:
    title: str
    result: Result
    lineage: str  # runs of one lineage number their samples alike


@dataclass(frozen=True, eq=False)
class Project:
    dataset: Dataset
    lineage: str  # stays the same while samples are added, relabelled or excluded
    spec: PipelineSpec
    protocol: Protocol
    pages: tuple[ScanPage, ...] = ()
    runs: tuple[Run, ...] = ()
    drawing: np.ndarray | None = None  # what was on the pad
