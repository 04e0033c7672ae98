"""The JSON part of a project file. docs/formats.md describes the whole."""

from typing import Any

from pydantic import BaseModel

from workbench.core.document import Affine
from workbench.core.findings import Outlier, Suspect
from workbench.core.layout import Layout
from workbench.core.page import Box, ScanSettings
from workbench.core.spec import PipelineSpec, Protocol
from workbench.io.results import ResultEntry

VERSION = 2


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


class PageEntry(BaseModel):
    name: str
    key: str
    size: tuple[int, int]
    view: Affine
    settings: ScanSettings
    marks: list[MarkEntry]


class RunEntry(BaseModel):
    title: str
    result: ResultEntry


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
