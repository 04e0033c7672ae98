"""One way in for every data set. First its layout is worked out, and then it is loaded by that."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.layout import AUTO, Ambiguous, Layout
from workbench.io.datasets.arrays import array_contents
from workbench.io.datasets.bundled import BUNDLED, bundled_dataset
from workbench.io.datasets.contents import LABEL, Column, Contents, contents_of
from workbench.io.datasets.files.pattern_choices import UNLABELLED
from workbench.io.datasets.finding import Found, find_contents
from workbench.io.datasets.naming import family_of, says_labels
from workbench.io.datasets.roles import Survey, survey_of
from workbench.io.datasets.sides.side_files import with_side_file
from workbench.io.files import naming
from workbench.io.projects.archive import is_project, load_project
from workbench.io.sources import Entry
from workbench.kinds import kind_named


def read_dataset(source: str | Path, layout: Layout | None = None) -> Dataset:
    """From a bundled set's name or a path. It raises `Ambiguous` if several layouts fit."""
    layout = layout or Layout()
    if layout == Layout() and (own := _own_dataset(source)) is not None:
        return own
    return loaded(survey_source(source, layout))


def read_unlabelled(source: str | Path, layout: Layout) -> Dataset:
    """For predicting, where it does not matter which part of a path would be the label."""
    try:
        return read_dataset(source, layout)
    except Ambiguous as question:
        if "pattern" not in question.choices[0].changes:
            raise
        return read_dataset(source, layout.changed(pattern=UNLABELLED))


def as_one_source(sources: Sequence[str | Path], layout: Layout) -> tuple[str | Path, Layout, bool]:
    """Files that were chosen together: the source, its layout, and whether any had to be left out."""
    paths = [Path(source) for source in sources]
    samples = [path for path in paths if not says_labels(path.name)]
    if len(paths) == 1 or not samples or len({path.parent for path in paths}) > 1:
        return sources[0], layout, len(paths) > 1
    if len(samples) == 1:  # its labels are found beside it
        return sources[paths.index(samples[0])], layout, False
    families = {family_of(path.name) for path in samples}
    if len(families) > 1 or not all(path.is_file() for path in paths):
        return sources[0], layout, True
    return paths[0].parent, layout.changed(samples=families.pop()), False


def survey_source(source: str | Path, layout: Layout) -> Survey:
    """The first step. Files that are one sample each are only listed."""
    if layout.kind != AUTO:
        kind_named(layout.kind)
    is_bundled = _is_bundled(source)
    path = Path(source).expanduser()
    if not (is_bundled or path.exists()):
        raise WorkbenchError(
            f"{source}: no such file or folder (bundled sets: {', '.join(BUNDLED)})"
        )
    with naming(path):
        own = _own_dataset(source)
        found = (
            find_contents(path, layout)
            if own is None
            else Found(contents_of(own), [], is_ours=True)
        )
        survey = _survey(found.contents, layout, found.files)
    name = str(source) if is_bundled else path.resolve().name
    origin = str(source) if is_bundled else str(path.resolve())
    says_how = not found.is_ours or bool(layout.labels or layout.columns)
    return replace(survey, name=name, origin=origin, says_how=says_how)


def loaded(survey: Survey, positions: np.ndarray | None = None) -> Dataset:
    """The second step."""
    with naming(survey.origin):
        return survey.load(positions)


def dataset_of(values: Any, labels: Any, layout: Layout) -> Dataset:
    """From one array with a sample a row, or a list of samples of any sizes."""
    contents = array_contents(values, layout)
    if labels is not None:
        given = np.asarray(labels)
        if given.ndim and given.shape != (contents.count,):
            raise WorkbenchError(
                f"data: {contents.count:,} samples but labels of shape {given.shape}"
            )
        column = Column(np.broadcast_to(given, contents.count), "the labels")
        contents = contents.with_columns({LABEL: column}, [LABEL])
    return replace(_survey(contents, layout.changed(label_column=AUTO)), says_how=False).load()


def rearranged(dataset: Dataset, layout: Layout) -> Dataset:
    """A set that is already loaded, with more columns or with other roles for them."""
    has_new_labels = layout.labels or layout.label_column in dataset.columns
    has_new_roles = (layout.group_column, layout.split_column) != (AUTO, AUTO)
    if not (has_new_labels or has_new_roles or layout.columns):
        return dataset
    survey = _survey(contents_of(dataset), layout)
    return replace(survey, name=dataset.name, says_how=False).load()


def with_test_part(references: Dataset, test: Dataset) -> Dataset:
    """One set from two. Of a set that is itself split, only the matching part is used."""
    if references.test.any() and not references.test.all():
        references = references.take(~references.test)
    if test.test.any():
        test = test.take(test.test)
    return references.as_part(test=False).joined(
        test.with_channels_of(references).as_part(test=True)
    )


def _own_dataset(source: str | Path) -> Dataset | None:
    """That of a bundled name or a project, which needs no interpreting and keeps its ids."""
    if _is_bundled(source):
        return bundled_dataset(str(source))
    path = Path(source).expanduser()
    if not (is_project(path) and path.is_file()):
        return None
    dataset = load_project(path).document.dataset
    origin = str(path.resolve())
    return replace(dataset, name=path.name, origin=origin, layout=Layout(), edited=False)


def _is_bundled(source: str | os.PathLike[str]) -> bool:
    return isinstance(source, str) and source in BUNDLED


def _survey(contents: Contents, layout: Layout, files: Sequence[Entry] = ()) -> Survey:
    if layout.labels:
        contents = with_side_file(contents, layout.labels, list(files), as_labels=True)
    if layout.columns:
        contents = with_side_file(contents, layout.columns, list(files), as_labels=False)
    return survey_of(contents, layout)
