"""The parts of a document as the members of a project file, and back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from workbench.core import limits
from workbench.core.causes import Diagnosis
from workbench.core.dataset import Dataset
from workbench.core.document import Document, Embeddings, Project, Run, ScanPage, View
from workbench.core.findings import Audit, Point, Sweep
from workbench.core.page import LabelledBox, Lattice, Mark
from workbench.core.pairs import Named, SeriesPair
from workbench.core.result import Result
from workbench.core.samples import Block, SampleStore
from workbench.core.series import Series, long_series
from workbench.io.datasets.bundled import bundled_dataset
from workbench.io.datasets.packing import kind_in, packed_table, unpacked_table
from workbench.io.projects import manifest
from workbench.io.results import ResultEntry, packed_result, unpacked_result
from workbench.kinds import kind_named

_SERIES_ARRAYS = ("values", "points", "parts", "picture")


@dataclass
class Members:
    """All of a project file but its manifest, by path."""

    arrays: dict[str, np.ndarray] = field(default_factory=dict)  # without the suffix .npy
    scans: dict[str, bytes] = field(default_factory=dict)

    def put(self, folder: str, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays |= {f"{folder}/{name}": array for name, array in arrays.items()}

    def under(self, folder: str) -> dict[str, np.ndarray]:
        prefix = f"{folder}/"
        inside = [name for name in self.arrays if name.startswith(prefix)]
        return {name.removeprefix(prefix): self.arrays[name] for name in inside}


def packed_project(project: Project) -> tuple[manifest.Manifest, Members]:
    document = project.document
    members = Members()

    def put_result(folder: str, result: Result) -> ResultEntry:
        entry, arrays = packed_result(result)
        members.put(folder, arrays)
        return entry

    runs = [
        manifest.RunEntry(title=run.title, result=put_result(f"runs/{number}", run.result))
        for number, run in enumerate(document.runs)
    ]
    for place, diagnosis in document.diagnoses.items():
        runs[place].diagnosis = manifest.DiagnosisEntry.model_validate(vars(diagnosis))
    audit = None
    if document.audit:
        audit = manifest.AuditEntry.model_validate(vars(document.audit))
        members.arrays["audit/ids"] = document.audit.ids
    sweep = None
    if document.sweep:
        points = [
            manifest.PointEntry(value=point.value, result=put_result(f"sweep/{k}", point.result))
            for k, point in enumerate(document.sweep.points)
        ]
        sweep = manifest.SweepEntry.model_validate(vars(document.sweep) | {"points": points})
    if project.view.drawing is not None:
        members.arrays["drawing"] = project.view.drawing
    embeddings = document.embeddings
    if embeddings:
        members.put("embeddings", {"ids": embeddings.ids, "vectors": embeddings.vectors})
    packed = manifest.Manifest(
        version=manifest.VERSION,
        dataset=_put_dataset(members, document),
        spec=document.spec,
        protocol=document.protocol,
        pages=[_put_page(members, number, page) for number, page in enumerate(document.pages)],
        runs=runs,
        audit=audit,
        sweep=sweep,
        view=manifest.ViewEntry.model_validate(vars(project.view)),
        pair=_put_pair(members, project.view.pair) if project.view.pair else None,
        filters=dict(document.filters),
        embeddings=embeddings.name if embeddings else None,
        notes=document.notes,
    )
    return packed, members


def unpacked_project(entries: manifest.Manifest, members: Members) -> Project:
    """The reverse of `packed_project`. Damage raises KeyError, ValueError or TypeError."""
    runs = tuple(
        Run(run.title, unpacked_result(run.result, members.under(f"runs/{number}")))
        for number, run in enumerate(entries.runs)
    )
    audit = None
    if entries.audit:
        audit = Audit(**dict(entries.audit), ids=members.arrays["audit/ids"])
    sweep = None
    if entries.sweep:
        points = tuple(
            Point(point.value, unpacked_result(point.result, members.under(f"sweep/{number}")))
            for number, point in enumerate(entries.sweep.points)
        )
        sweep = Sweep(entries.sweep.parameter, entries.sweep.pipeline, points)
    dataset = _dataset_from(members, entries.dataset)
    pages = tuple(page_from(members, number, page) for number, page in enumerate(entries.pages))
    linked = [mark.sample for page in pages for mark in page.marks if mark.sample is not None]
    if (dataset.positions_of(linked) < 0).any():
        raise ValueError("a box names a sample that the data set lacks")
    document = Document(
        dataset,
        entries.spec,
        entries.protocol,
        pages=pages,
        runs=runs,
        audit=audit,
        sweep=sweep,
        ids_used=entries.dataset.ids_used,
        filters=entries.filters,
        embeddings=_embeddings_from(members, entries.embeddings),
        notes=entries.notes,
        diagnoses={
            place: _diagnosis_from(entry.diagnosis, runs[place].result)
            for place, entry in enumerate(entries.runs)
            if entry.diagnosis
        },
    )
    pair = _pair_from(members, entries.pair) if entries.pair else None
    view = View(**dict(entries.view), drawing=members.arrays.get("drawing"), pair=pair)
    return Project(document, view)


def _put_pair(members: Members, pair: SeriesPair) -> manifest.PairEntry:
    for side, (_, series) in enumerate(pair.both):
        arrays = {name: getattr(series, name) for name in _SERIES_ARRAYS}
        members.put(f"pair/{side}", {name: one for name, one in arrays.items() if one is not None})
    names = [named.name for named in pair.both]
    channels = [named.series.channels for named in pair.both]
    return manifest.PairEntry.model_validate(vars(pair) | {"names": names, "channels": channels})


def _pair_from(members: Members, entry: manifest.PairEntry) -> SeriesPair:
    both = []
    for side, (name, channels) in enumerate(zip(entry.names, entry.channels)):
        arrays = members.under(f"pair/{side}")
        found: dict[str, Any] = {part: arrays.get(part) for part in _SERIES_ARRAYS}
        values = long_series(found.pop("values"))
        both.append(Named(name, Series(values, channels, **found)))
    off = frozenset(entry.switched_off)
    a, b = both
    return SeriesPair((a, b), entry.options, entry.preparation, entry.second_measure, off)


def _diagnosis_from(entry: manifest.DiagnosisEntry, result: Result) -> Diagnosis:
    positions = [error.index for error in entry.errors]
    positions += [position for fix in entry.fixes for position in fix.excluded]
    is_whole = all(error.causes for error in entry.errors)
    if not (is_whole and all(0 <= position < len(result.ids) for position in positions)):
        raise ValueError("a run's causes do not match its samples")
    return Diagnosis(**dict(entry), ids=result.ids)


def _embeddings_from(members: Members, name: str | None) -> Embeddings | None:
    if name is None:
        return None
    ids = members.arrays["embeddings/ids"].astype(np.int64, casting="safe")
    vectors = members.arrays["embeddings/vectors"].astype(np.float32, casting="safe")
    if vectors.ndim != 2 or ids.shape != vectors.shape[:1] or not np.isfinite(vectors).all():
        raise ValueError("the embeddings do not match their samples")
    return Embeddings(name, ids, vectors)


@cache
def _mnist_fingerprints() -> list[str]:
    return [block.fingerprint for block in bundled_dataset("mnist").store.blocks]


def _blocks_of_mnist_in(dataset: Dataset) -> int:
    """MNIST never changes and comes with the workbench, so its pictures need not be saved."""
    if dataset.origin not in ("mnist", "digits"):
        return 0
    known = _mnist_fingerprints()
    leading = [block.fingerprint for block in dataset.store.blocks[: len(known)]]
    return len(known) if leading == known else 0


def _put_dataset(members: Members, document: Document) -> manifest.DatasetEntry:
    dataset = document.dataset
    bundled = _blocks_of_mnist_in(dataset)
    blocks = dataset.store.blocks[bundled:]
    members.put("dataset", packed_table(dataset) | {"ids": dataset.ids})
    for number, block in enumerate(blocks):
        members.put(f"samples/{number}", kind_named(dataset.kind).packed(block.samples))
    return manifest.DatasetEntry(
        origin=dataset.origin,
        layout=dataset.layout,
        edited=dataset.edited,
        begins_with_mnist=bundled > 0,
        blocks=len(blocks),
        ids_used=document.next_id,
    )


def _dataset_from(members: Members, entry: manifest.DatasetEntry) -> Dataset:
    table = members.under("dataset")
    blocks = list(bundled_dataset("mnist").store.blocks) if entry.begins_with_mnist else []
    for number in range(entry.blocks):
        blocks.append(Block(kind_in(table).unpacked(members.under(f"samples/{number}"))))
    dataset = unpacked_table(table, SampleStore(blocks))
    ids = table["ids"].astype(np.int64, casting="safe")
    if np.unique(ids).shape != (len(dataset),):
        raise ValueError("the samples do not have an id each")
    return replace(dataset, ids=ids, origin=entry.origin, layout=entry.layout, edited=entry.edited)


def _put_page(members: Members, number: int, page: ScanPage) -> manifest.PageEntry:
    inks = [mark.ink.ravel() for mark in page.marks]
    members.arrays[f"pages/{number}/ink"] = np.concatenate([np.empty(0, np.uint8), *inks])
    members.scans[f"pages/{number}/scan.png"] = page.png
    marks = [vars(mark) | {"shape": mark.ink.shape} for mark in page.marks]
    lattices = [lattice.corners.tolist() for lattice in page.lattices]
    return manifest.PageEntry.model_validate(vars(page) | {"marks": marks, "lattices": lattices})


def page_from(members: Members, number: int, entry: manifest.PageEntry) -> ScanPage:
    width, height = entry.size
    limits.require_within(width * height, 2 * limits.PIXELS, "pixels")
    ink = members.arrays[f"pages/{number}/ink"].astype(np.uint8, casting="safe")
    ends = np.cumsum([mark.shape[0] * mark.shape[1] for mark in entry.marks], dtype=np.int64)
    marks = tuple(
        Mark(ink=flat.reshape(mark.shape), **mark.model_dump(exclude={"shape"}))
        for mark, flat in zip(entry.marks, np.split(ink, ends))
    )
    png = members.scans[f"pages/{number}/scan.png"]
    lattices = tuple(Lattice(np.array(corners)) for corners in entry.lattices)
    for mark in marks:
        if mark.table is not None and mark.cell is not None:
            rows, columns = lattices[mark.table].shape
            if not (0 <= mark.cell[0] < rows and 0 <= mark.cell[1] < columns):
                raise ValueError("a box names a cell that its table lacks")
    truth = None if entry.truth is None else tuple(LabelledBox(*true) for true in entry.truth)
    return ScanPage(
        entry.name, png, entry.size, entry.view, entry.settings, marks, entry.key, lattices, truth
    )
