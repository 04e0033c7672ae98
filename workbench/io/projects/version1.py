"""Opening projects of format version 1, whose samples had no ids.

Each sample's position becomes its id. A box that was added to the set is found by the name that
its sample was given.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import BaseModel

from workbench.core.dataset import Dataset
from workbench.core.document import Document, Project, Run, ScanPage, View
from workbench.core.fingerprints import digest
from workbench.core.samples import SampleStore
from workbench.core.spec import PipelineSpec, Protocol
from workbench.io.datasets.bundled import bundled_dataset
from workbench.io.datasets.packing import kind_in, unpacked_table
from workbench.io.projects.manifest import PageEntry
from workbench.io.projects.members import Members, page_from
from workbench.io.results import ResultEntry, unpacked_result

_HELD_OUT = {
    "given": "the set's own test part",
    "random": "single samples",
    "grouped": "groups or copies",
}


class Manifest(BaseModel):
    lineage: str  # runs of another lineage were made on other data
    origin: str
    begins_with_mnist: bool
    spec: PipelineSpec
    protocol: Protocol
    pages: list[PageEntry]
    runs: list[dict[str, Any]]


def migrated(entries: Manifest, members: Members) -> Project:
    """Damage raises KeyError, ValueError or TypeError."""
    dataset = _dataset(entries, members)
    runs = _runs(entries, members, dataset)
    pages = [page_from(members, number, page) for number, page in enumerate(entries.pages)]
    dataset = replace(dataset, notes=(*dataset.notes, *_disagreements(pages, dataset)))
    document = Document(
        dataset,
        entries.spec,
        entries.protocol,
        pages=tuple(_linked(page, dataset) for page in pages),
        runs=runs,
        ids_used=max((int(run.result.ids.max(initial=-1)) + 1 for run in runs), default=0),
    )
    of_these_settings = [
        number
        for number, run in enumerate(runs)
        if entries.runs[number]["lineage"] == entries.lineage
        and (run.result.spec, run.result.protocol) == (entries.spec, entries.protocol)
    ]
    shown = max(of_these_settings, default=None)
    return Project(document, View(drawing=members.arrays.get("drawing"), run=shown))


def _dataset(entries: Manifest, members: Members) -> Dataset:
    table = members.under("dataset")
    samples = SampleStore.of(kind_in(table).unpacked(table))
    if entries.begins_with_mnist:
        samples = bundled_dataset("mnist").store.appended(samples)
    return replace(unpacked_table(table, samples), origin=entries.origin, edited=True)


def _runs(entries: Manifest, members: Members, dataset: Dataset) -> tuple[Run, ...]:
    """A run on other data gets ids that this set will never use."""
    folders = [members.under(f"runs/{number}") for number in range(len(entries.runs))]
    room = max([len(dataset), *map(_samples_known_to, folders)])
    # An empty lineage marks a run whose samples were taken back. It shares ids with no other.
    lineages = [raw["lineage"] or number for number, raw in enumerate(entries.runs)]
    order = list(dict.fromkeys([entries.lineage, *lineages]))
    current = _fingerprint(dataset, members) if entries.runs else ""
    runs = []
    for raw, arrays, lineage in zip(entries.runs, folders, lineages):
        added = {"held_out": _HELD_OUT[raw["split"]], "plugins": "", "cautious_accuracy": None}
        entry = ResultEntry.model_validate(raw | added)
        arrays["ids"] = order.index(lineage) * room + np.arange(_samples_known_to(arrays))
        if entry.split == "grouped" and "groups" in arrays:
            arrays["units"] = arrays["groups"]
        if entry.fingerprint == current and lineage == entries.lineage:
            entry.fingerprint = dataset.fingerprint
        runs.append(Run(str(raw["title"]), unpacked_result(entry, arrays)))
    return tuple(runs)


def _samples_known_to(run: dict[str, np.ndarray]) -> int:
    if "groups" in run:
        return len(run["groups"])
    readings = run["readings"]
    return int(np.maximum(readings["index"], readings["nearest"]).max(initial=-1)) + 1


def _fingerprint(dataset: Dataset, members: Members) -> str:
    """As version 1 computed it, which tells whether a run is of the set as it now stands."""
    groups = members.arrays["dataset/groups"]
    samples = SampleStore(dataset.store.blocks).whole  # a copy that the set need not keep
    return digest(samples, dataset.labels, dataset.classes, dataset.test, groups, dataset.excluded)


def _positions_of_boxes(page: ScanPage, dataset: Dataset) -> list[int | None]:
    of_the_page = np.flatnonzero(dataset.groups == page.name).tolist()
    by_name = {dataset.names[position]: position for position in of_the_page}
    boxes = [",".join(map(str, mark.box)) for mark in page.marks]
    return [by_name.get(f"{page.name} {page.key} at {box}") for box in boxes]


def _linked(page: ScanPage, dataset: Dataset) -> ScanPage:
    marks = [
        mark if position is None else replace(mark, label="", sample=position)
        for mark, position in zip(page.marks, _positions_of_boxes(page, dataset))
    ]
    return replace(page, marks=tuple(marks))


def _disagreements(pages: list[ScanPage], dataset: Dataset) -> list[str]:
    """A box and its sample could have two labels. The set's stays, and a note keeps the other."""
    notes = []
    for page in pages:
        for mark, position in zip(page.marks, _positions_of_boxes(page, dataset)):
            if position is not None and mark.label not in ("", dataset.label(position)):
                notes.append(
                    f"#{position} was labelled {mark.label} on {page.name} but "
                    f"{dataset.label(position)} in the set. The set's label now holds for both."
                )
    return notes
