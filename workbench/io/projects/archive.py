"""Project files: a zip of JSON, PNG and arrays. docs/formats.md describes version 1."""

import io
import json
import time
import zipfile
from contextlib import suppress
from dataclasses import replace
from glob import escape
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from workbench.core import limits
from workbench.core.dataset import Dataset, stack
from workbench.core.errors import WorkbenchError
from workbench.core.evidence import Table
from workbench.core.page import Box, Mark, ScanSettings
from workbench.core.progress import report
from workbench.core.project import Affine, Project, Run, ScanPage
from workbench.core.result import READING, Result, SplitKind
from workbench.core.spec import PipelineSpec, Protocol
from workbench.io.datasets.packing import open_zip, packed, read_npy, unpacked
from workbench.io.datasets.reading import read_dataset
from workbench.io.files import naming, replacing

SUFFIX = ".gwb"
VERSION = 1
_MANIFEST = "project.json"
_MNIST_SIZE = 70_000


class _MarkEntry(BaseModel):
    box: Box
    shape: tuple[int, int]
    reading: str
    confidence: float
    label: str
    line: int
    word: int
    cell: tuple[int, int] | None


class _PageEntry(BaseModel):
    name: str
    key: str
    size: tuple[int, int]
    view: Affine
    settings: ScanSettings
    marks: list[_MarkEntry]


class _RunEntry(BaseModel):
    title: str
    lineage: str
    labels: tuple[str, ...]
    split: SplitKind
    spec: PipelineSpec | None
    protocol: Protocol
    data_name: str
    fingerprint: str
    failures: dict[int, str]
    notes: tuple[str, ...]
    gate_table: Table | None
    random_accuracy: float | None
    seconds: float


class _Manifest(BaseModel):
    version: int = Field(ge=1)
    lineage: str
    origin: str
    begins_with_mnist: bool
    spec: PipelineSpec
    protocol: Protocol
    pages: list[_PageEntry]
    runs: list[_RunEntry]


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(project: Project, path: Path) -> None:
    dataset = project.dataset
    with_mnist = _begins_with_mnist(dataset)
    arrays = {
        f"dataset/{name}": array
        for name, array in packed(dataset, _MNIST_SIZE * with_mnist).items()
    }
    for number, page in enumerate(project.pages):
        arrays[f"pages/{number}/ink"] = np.concatenate(
            [np.empty(0, np.uint8), *(mark.ink.ravel() for mark in page.marks)]
        )
    for number, run in enumerate(project.runs):
        arrays[f"runs/{number}/readings"] = run.result.readings
        if run.result.groups is not None:
            arrays[f"runs/{number}/groups"] = run.result.groups
    if project.drawing is not None:
        arrays["drawing"] = project.drawing
    manifest = _Manifest.model_validate(
        {
            "version": VERSION, "lineage": project.lineage, "origin": dataset.origin,
            "begins_with_mnist": with_mnist, "spec": project.spec, "protocol": project.protocol,
            "pages": [
                vars(page) | {"marks": [vars(mark) | {"shape": mark.ink.shape} for mark in page.marks]}
                for page in project.pages
            ],
            "runs": [vars(run.result) | vars(run) for run in project.runs],
        }
    )  # fmt: skip
    size = sum(array.nbytes for array in arrays.values()) + sum(
        len(page.png) for page in project.pages
    )
    with naming(path):
        limits.require_within(
            size, limits.UNPACKED_BYTES - (1 << 26), "bytes"
        )  # or it would not open again
        with (
            replacing(path) as stream,
            zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            archive.writestr(_MANIFEST, manifest.model_dump_json(indent=1, fallback=repr))
            for name, array in arrays.items():
                buffer = io.BytesIO()
                np.save(buffer, array, allow_pickle=False)
                archive.writestr(f"{name}.npy", buffer.getbuffer())
            for number, page in enumerate(project.pages):
                report("Saving", number, len(project.pages))
                archive.writestr(f"pages/{number}/scan.png", page.png, zipfile.ZIP_STORED)
    for draft in path.parent.glob(f".{escape(path.name[:40])}.*.part"):  # left by a killed save
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - 600:
                draft.unlink()


def _begins_with_mnist(dataset: Dataset) -> bool:
    """MNIST never changes and comes with the workbench, so its pictures need not be saved."""
    if dataset.origin not in ("mnist", "digits") or len(dataset) < _MNIST_SIZE:
        return False
    return np.array_equal(stack(dataset.samples[:_MNIST_SIZE]), read_dataset("mnist").samples)


def load_project(path: Path) -> Project:
    with naming(path), open_zip(path) as archive:
        try:
            raw = json.loads(archive.read(_MANIFEST))
            if raw["version"] > VERSION:
                raise WorkbenchError(
                    f"it has format version {raw['version']}, from a newer Glyph Workbench; "
                    f"this one reads up to version {VERSION}, so please upgrade"
                )
            return _project(_Manifest.model_validate(raw), archive)
        except WorkbenchError:
            raise
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"]))
            raise WorkbenchError(
                f"the project is damaged ({where}: {error.errors()[0]['msg']})"
            ) from None
        except (KeyError, ValueError, TypeError) as error:
            raise WorkbenchError(f"the project is damaged ({error})") from None


def _project(manifest: _Manifest, archive: zipfile.ZipFile) -> Project:
    arrays = {
        name[:-4]: read_npy(archive.read(name))
        for name in archive.namelist()
        if name.endswith(".npy")
    }
    columns = {name.removeprefix("dataset/"): array for name, array in arrays.items()}
    dataset = unpacked(
        columns, read_dataset("mnist").samples if manifest.begins_with_mnist else None
    )
    pages = []
    for number, page in enumerate(manifest.pages):
        limits.require_within(page.size[0] * page.size[1], 2 * limits.PIXELS, "pixels")
        ends = np.cumsum([mark.shape[0] * mark.shape[1] for mark in page.marks], dtype=np.int64)
        inks = np.split(arrays[f"pages/{number}/ink"].astype(np.uint8, casting="safe"), ends)
        marks = tuple(
            Mark(ink=ink.reshape(m.shape), **m.model_dump(exclude={"shape"}))
            for m, ink in zip(page.marks, inks)
        )
        png = archive.read(f"pages/{number}/scan.png")
        pages.append(ScanPage(page.name, png, page.size, page.view, page.settings, marks, page.key))
    runs = tuple(
        _run(entry, arrays, f"runs/{number}") for number, entry in enumerate(manifest.runs)
    )
    dataset = replace(dataset, origin=manifest.origin)
    if any(
        run.lineage == manifest.lineage
        and run.result.readings["index"].max(initial=-1) >= len(dataset)
        for run in runs
    ):
        raise ValueError("a run names samples that the data set lacks")
    return Project(
        dataset,
        manifest.lineage,
        manifest.spec,
        manifest.protocol,
        tuple(pages),
        runs,
        arrays.get("drawing"),
    )


def _run(entry: _RunEntry, arrays: dict[str, np.ndarray], folder: str) -> Run:
    values: dict[str, Any] = dict(entry)
    title, lineage = values.pop("title"), values.pop("lineage")
    readings = arrays[f"{folder}/readings"].astype(READING, casting="equiv")
    if max(readings["truth"].max(initial=0), readings["predicted"].max(initial=0)) >= len(
        entry.labels
    ):
        raise ValueError("a run names classes that it lacks")
    return Run(title, Result(readings, groups=arrays.get(f"{folder}/groups"), **values), lineage)
