"""Labelled boxes in COCO's JSON, as labelling tools read and write them."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from workbench.core.errors import WorkbenchError
from workbench.core.page import UNKNOWN, LabelledBox, PageReading
from workbench.io.files import naming, replacing, text_of
from workbench.io.pictures.decoding import page_in
from workbench.io.sources import Entry, entry_of, files_in_folder

_Id = int | str
_FARTHEST = 1e6  # pixels


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)


class _Image(_Part):
    id: _Id
    file_name: str
    width: int | None = None
    height: int | None = None
    page: int = Field(1, ge=1)  # our own addition, for a file of several


class _Annotation(_Part):
    image_id: _Id
    category_id: _Id
    bbox: tuple[float, float, float, float]


class _Category(_Part):
    id: _Id
    name: str


class _Coco(_Part):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


class BoxedPage(NamedTuple):
    """One picture of a COCO file."""

    file: str  # as the COCO file names it
    page: int
    size: tuple[int | None, int | None]  # width and height, as far as the file gives them
    boxes: tuple[LabelledBox, ...]


def is_coco(entry: Entry) -> bool:
    if entry.suffix != ".json":
        return False
    data = entry.read()
    return all(key in data for key in (b'"images"', b'"annotations"', b'"categories"'))


def read_coco(entry: Entry) -> list[BoxedPage]:
    with naming(entry.name):
        try:
            coco = _Coco.model_validate_json(text_of(entry.read()))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "its text"
            raise WorkbenchError(
                f"it is not a COCO file of boxes ({where}: {first['msg']})"
            ) from None
        boxes = _boxes_by_image(coco)
        if len({(image.file_name, image.page) for image in coco.images}) < len(coco.images):
            raise WorkbenchError("it lists one picture twice")
    return [
        BoxedPage(image.file_name, image.page, (image.width, image.height), tuple(boxes[image.id]))
        for image in coco.images
    ]


def _boxes_by_image(coco: _Coco) -> dict[_Id, list[LabelledBox]]:
    names = {category.id: category.name for category in coco.categories}
    boxes: dict[_Id, list[LabelledBox]] = {image.id: [] for image in coco.images}
    if len(boxes) < len(coco.images) or len(names) < len(coco.categories):
        raise WorkbenchError("two of its images or categories have one id")
    for number, annotation in enumerate(coco.annotations):
        if annotation.image_id not in boxes or annotation.category_id not in names:
            raise WorkbenchError(f"annotation {number} names an image or a category that it lacks")
        x, y, wide, tall = annotation.bbox
        if min(wide, tall) <= 0 or max(map(abs, annotation.bbox)) > _FARTHEST:
            raise WorkbenchError(f"annotation {number} has no usable box: {list(annotation.bbox)}")
        box = (round(x), round(y), max(round(wide), 1), max(round(tall), 1))
        name = names[annotation.category_id]
        boxes[annotation.image_id].append(LabelledBox(box, "" if name == UNKNOWN else name))
    return boxes


class PictureFinder:
    """Finds the files that a COCO file names. Tools put them beside it, or in a folder near it."""

    def __init__(self, files: Iterable[Entry], folder: str = "") -> None:
        """`folder` is where the COCO file lies among the files."""
        self._folder = PurePosixPath(folder)
        self._by_name = defaultdict(list)
        for file in files:
            self._by_name[PurePosixPath(file.name).name].append(file)

    def pixels_of(self, page: BoxedPage) -> np.ndarray:
        with naming(page.file):
            pixels = page_in(self._find(page.file), page.page)
            tall, wide = pixels.shape[:2]
            if all(page.size) and page.size != (wide, tall):  # it was scaled or turned since
                given = "{}×{}".format(*page.size)
                raise WorkbenchError(f"it is {wide}×{tall}, but its boxes are for {given}")
        return pixels

    def _find(self, name: str) -> Entry:
        path = PurePosixPath(name.replace("\\", "/"))
        namesakes = self._by_name[path.name]
        beside = [file for file in namesakes if PurePosixPath(file.name) == self._folder / path]
        within = [
            file for file in namesakes if PurePosixPath(file.name).is_relative_to(self._folder)
        ]
        fitting = [file for file in namesakes if f"/{file.name}".endswith(f"/{path}")]
        for candidates in (beside, within, fitting, namesakes):
            if len(candidates) == 1:
                return candidates[0]
        raise WorkbenchError(
            "several files have that name" if namesakes else "no such file is near"
        )


def files_near(path: Path) -> tuple[list[Entry], str]:
    """Those among which a COCO file's pictures are sought, and its own folder among them."""
    path = path.resolve()
    if path.parent.name == "annotations":  # COCO's own layout has the pictures beside that folder
        return files_in_folder(path.parent.parent), path.parent.name
    return files_in_folder(path.parent), ""


def boxed_pages(path: Path) -> tuple[list[BoxedPage], PictureFinder]:
    with naming(path):
        return read_coco(entry_of(path)), PictureFinder(*files_near(path))


def write_coco(pages: Iterable[PageReading], path: Path) -> None:
    """A file is named by its path from the COCO file's folder. A reading has a `score`."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    categories: dict[str, int] = {}
    for page in pages:
        image = {"id": len(images) + 1, "file_name": _name_from(path.parent, page.file)}
        image |= {"width": page.size[0], "height": page.size[1]}
        images.append(image | ({"page": page.page} if page.page > 1 else {}))
        for mark in page.glyphs:
            if not mark.ink.any() or mark.excluded:
                continue
            annotation = {
                "id": len(annotations) + 1,
                "image_id": image["id"],
                "category_id": categories.setdefault(mark.text or UNKNOWN, len(categories) + 1),
                "bbox": list(mark.box),
                "area": mark.box[2] * mark.box[3],
                "iscrowd": 0,
            }
            annotations.append(
                annotation | ({} if mark.label else {"score": round(mark.confidence, 4)})
            )
    named = [{"id": id, "name": name} for name, id in categories.items()]
    text = json.dumps(
        {"info": {}, "images": images, "annotations": annotations, "categories": named}
    )
    with naming(path), replacing(path) as stream:
        stream.write(text.encode())


def _name_from(folder: Path, file: str) -> str:
    is_on_that_drive = Path(file).resolve().anchor == folder.resolve().anchor
    return Path(os.path.relpath(file, folder) if is_on_that_drive else file).as_posix()
