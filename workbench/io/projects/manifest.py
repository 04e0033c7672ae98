"""The JSON part of a project file. docs/formats.md describes the whole."""

from typing import Any

from pydantic import BaseModel, field_validator

from workbench.core.causes import Fix, Misreading
from workbench.core.document import Affine
from workbench.core.findings import Outlier, Suspect
from workbench.core.layout import Layout
from workbench.core.page import Box, ScanSettings
from workbench.core.pairs import Preparation
from workbench.core.spec import PipelineSpec, Protocol
from workbench.io.results import ResultEntry

VERSION = 4
_RETIRED_SETTINGS = {"sheet", "widest_stroke", "ruling", "threshold", "speck", "join", "split"}


class DatasetEntry(BaseModel):
    origin: str
    layout: Layout = Layout()
    edited: bool
    begins_with_mnist: bool
    blocks: int  # stored ones, after any of MNIST's
    ids_used: int


class MarkEntry(BaseModel):
    box: Box
    shape: tuple[int, int]
    reading: str
    confidence: float
    label: str
    line: int
    word: int
    cell: tuple[int, int] | None
    sample: int | None = None
    excluded: bool = False
    table: int | None = None
    is_sign: bool = False
    spaced: bool | None = None
    sorts: tuple[float, ...] = ()
    whole: float = 1


class PageEntry(BaseModel):
    name: str
    key: str
    size: tuple[int, int]
    view: Affine
    settings: ScanSettings
    marks: list[MarkEntry]
    lattices: list[list[list[tuple[float, float]]]] = []
    truth: list[tuple[Box, str]] | None = None

    @field_validator("settings", mode="before")
    @classmethod
    def _without_retired(cls, settings: Any) -> Any:
        """Versions 1 and 2 have settings of stages that are gone. Their boxes stay as they are."""
        if not isinstance(settings, dict):
            return settings
        return {name: value for name, value in settings.items() if name not in _RETIRED_SETTINGS}


class DiagnosisEntry(BaseModel):
    errors: tuple[Misreading, ...]
    fixes: tuple[Fix, ...]
    validation: str
    notes: tuple[str, ...]


class RunEntry(BaseModel):
    title: str
    result: ResultEntry
    diagnosis: DiagnosisEntry | None = None


class AuditEntry(BaseModel):
    suspects: list[Suspect]
    groups: list[list[int]]
    outliers: list[Outlier]
    unreadable: dict[int, str]
    notes: tuple[str, ...]
    pipeline: str
    fingerprint: str


class PointEntry(BaseModel):
    value: Any
    result: ResultEntry


class SweepEntry(BaseModel):
    parameter: str
    pipeline: str
    points: list[PointEntry]


class ViewEntry(BaseModel):
    workspace: str
    sample: int | None
    page: int
    run: int | None
    compared: tuple[int, int] | None
    condition: str = ""


class PairEntry(BaseModel):
    names: tuple[str, str]
    channels: tuple[tuple[str, ...], tuple[str, ...]]
    options: dict[str, Any]
    preparation: Preparation
    second_measure: str
    switched_off: list[int]


class Manifest(BaseModel):
    version: int
    dataset: DatasetEntry
    spec: PipelineSpec
    protocol: Protocol
    pages: list[PageEntry]
    runs: list[RunEntry]
    audit: AuditEntry | None
    sweep: SweepEntry | None
    view: ViewEntry
    pair: PairEntry | None = None
    filters: dict[str, str] = {}
    embeddings: str | None = None  # their name
    notes: str = ""
