"""Pages' boxes written as COCO's JSON, for labelling tools."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from workbench.core.page import UNKNOWN, PageReading
from workbench.core.wording import counted
from workbench.io.files import naming, replacing


def write_coco(pages: Iterable[PageReading], path: Path) -> list[str]:
    """A picture is named by its path from the file's folder. It returns notes for the user."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    categories: dict[str, int] = {}
    left_out = 0
    for page in pages:
        width, height = page.size
        name = _name_from(path.parent, page.file)
        images.append({"id": len(images) + 1, "file_name": name, "width": width, "height": height})
        if page.page > 1:
            images[-1]["page"] = page.page
        marks = [mark for mark in page.glyphs if mark.ink.any() and not mark.excluded]
        left_out += len(page.glyphs) - len(marks)
        for mark in marks:
            annotation = {
                "id": len(annotations) + 1,
                "image_id": len(images),
                "category_id": categories.setdefault(mark.text or UNKNOWN, len(categories) + 1),
                "bbox": list(mark.box),
                "area": mark.box[2] * mark.box[3],
                "iscrowd": 0,
            }
            score = {} if mark.label else {"score": round(mark.confidence, 4)}
            annotations.append(annotation | score)
    named = [{"id": id, "name": name} for name, id in categories.items()]
    coco = {"info": {}, "images": images, "annotations": annotations, "categories": named}
    with naming(path), replacing(path) as stream:
        stream.write(json.dumps(coco).encode())
    boxes = counted(left_out, "box", "boxes")
    return [f"{path.name} leaves out {boxes}, being excluded or without ink."] if left_out else []


def _name_from(folder: Path, file: str) -> str:
    picture = Path(file).resolve()
    if picture.anchor != folder.resolve().anchor:  # it is on another drive
        return picture.as_posix()
    return Path(os.path.relpath(picture, folder.resolve())).as_posix()
