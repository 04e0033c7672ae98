"""Labelled boxes from COCO's JSON, as labelling tools write it."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from workbench.core.errors import WorkbenchError
from workbench.core.page import UNKNOWN, Box, LabelledBox
from workbench.core.wording import counted
from workbench.io.files import naming, text_of
from workbench.io.pictures.decoding import page_in
from workbench.io.sources import Entry, entry_of, files_in_folder

_FARTHEST = 1e6  # pixels
_KEYS = ("images", "annotations", "categories")


class _Part(BaseModel):
    """Ids are held as text, since tools write one id as a number here and as text there."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)


class _Image(_Part):
    id: str
    file_name: str
    width: int | None = None
    height: int | None = None
    page: int = Field(1, ge=1)  # our own addition, for a file of several


class _Annotation(_Part):
    image_id: str | None = None
    category_id: str | None = None
    bbox: list[float] | None = None
    iscrowd: bool | None = False
    score: float | None = None

    @property
    def box(self) -> Box | None:
        """None if it marks no single thing. A box that was dragged backwards is turned round."""
        if self.iscrowd or not self.bbox or len(self.bbox) != 4:
            return None
        x, y, wide, tall = self.bbox
        if not (wide and tall) or max(map(abs, self.bbox)) > _FARTHEST:
            return None
        left = round(min(x, x + wide))
        top = round(min(y, y + tall))
        return left, top, max(round(abs(wide)), 1), max(round(abs(tall)), 1)


class _Category(_Part):
    id: str
    name: str


class _File(_Part):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


class BoxedPage(NamedTuple):
    """One picture of a COCO file."""

    file: str  # as the COCO file names it
    page: int
    size: tuple[int | None, int | None]  # width and height, as far as the file gives them
    boxes: list[LabelledBox]
    guesses: set[LabelledBox]  # those of them that come with a model's score


@dataclass(frozen=True)
class Coco:
    name: str
    pages: list[BoxedPage]
    notes: tuple[str, ...]
    find: Callable[[PurePosixPath], Entry]  # a picture, by the name that the file gives it

    def pixels_of(self, page: BoxedPage) -> np.ndarray:
        with naming(page.file):
            pixels = page_in(self.find(PurePosixPath(page.file.replace("\\", "/"))), page.page)
            tall, wide = pixels.shape[:2]
            if all(page.size) and page.size != (wide, tall):  # it was scaled or turned since
                given = "{}×{}".format(*page.size)
                raise WorkbenchError(f"it is {wide}×{tall}, but its boxes are for {given}")
        return pixels


def is_coco(entry: Entry) -> bool:
    if entry.suffix != ".json":
        return False
    data = entry.read()
    text = data.decode(json.detect_encoding(data), "replace")
    return all(f'"{key}"' in text for key in _KEYS)


def open_coco(path: Path) -> Coco:
    """Its pictures are where it says, or else near it under the same names."""
    folder = path.resolve().parent
    # COCO's own layout has the pictures beside a folder of annotations.
    root = folder.parent if folder.name == "annotations" else folder
    nearby = cache(lambda: _by_name(files_in_folder(root)))

    def find(name: PurePosixPath) -> Entry:
        if (folder / name).is_file():
            return entry_of(folder / name)
        return _namesake(nearby(), PurePosixPath(), name)

    with naming(path):
        return Coco(path.name, *_read(entry_of(path)), find)


def coco_among(entry: Entry, files: Sequence[Entry]) -> Coco:
    """One in a folder or an archive, with its pictures among the same files."""
    find = partial(_namesake, _by_name(files), PurePosixPath(entry.name).parent)
    with naming(entry.name):
        return Coco(entry.name, *_read(entry), find)


def _read(entry: Entry) -> tuple[list[BoxedPage], tuple[str, ...]]:
    try:
        file = _File.model_validate_json(text_of(entry.read()))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "its text"
        raise WorkbenchError(f"it is not a COCO file of boxes ({where}: {first['msg']})") from None
    names: dict[str | None, str] = {category.id: category.name for category in file.categories}
    pages: dict[tuple[str, int], BoxedPage] = {}  # a picture may be listed twice
    by_id: dict[str | None, BoxedPage] = {}
    for image in file.images:
        page = BoxedPage(image.file_name, image.page, (image.width, image.height), [], set())
        by_id[image.id] = pages.setdefault((image.file_name, image.page), page)
    if len(by_id) < len(file.images) or len(names) < len(file.categories):
        raise WorkbenchError("two of its images or categories have one id")
    skipped = 0
    for annotation in file.annotations:
        box = annotation.box
        if box is None or annotation.image_id not in by_id or annotation.category_id not in names:
            skipped += 1
            continue
        name = names[annotation.category_id]
        labelled = LabelledBox(box, "" if name == UNKNOWN else name)
        by_id[annotation.image_id].boxes.append(labelled)
        if annotation.score is not None and annotation.score < 1:
            by_id[annotation.image_id].guesses.add(labelled)
    note = (
        f"Skipped {counted(skipped, 'annotation')} without a single box, a picture or a category."
    )
    return list(pages.values()), (note,) if skipped else ()


def _by_name(files: Collection[Entry]) -> dict[str, list[Entry]]:
    by_name = defaultdict(list)
    for file in files:
        by_name[PurePosixPath(file.name).name].append(file)
    return by_name


def _namesake(by_name: dict[str, list[Entry]], folder: PurePosixPath, path: PurePosixPath) -> Entry:
    """The one file that `path` can mean, for a COCO file in `folder`."""
    namesakes = by_name.get(path.name, [])
    beside = [file for file in namesakes if PurePosixPath(file.name) == folder / path]
    within = [file for file in namesakes if PurePosixPath(file.name).is_relative_to(folder)]
    fitting = [file for file in namesakes if f"/{file.name}".endswith(f"/{path}")]
    for candidates in (beside, within, fitting, namesakes):
        if len(candidates) == 1:
            return candidates[0]
    raise WorkbenchError("several files have that name" if namesakes else "no such file is near")
