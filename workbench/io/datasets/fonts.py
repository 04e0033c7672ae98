"""Data sets rendered from font files."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import workbench_resources
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError
from workbench.core.parameters import Parameters, parameter
from workbench.core.progress import report

SUFFIXES = (".ttf", ".otf", ".ttc", ".woff")
TYPE_CLASSES = (
    "old-style", "transitional", "modern", "slab serif", "sans serif", "script", "blackletter", "display",
)  # fmt: skip
# The high byte of a font's OS/2 sFamilyClass.
_DECLARED_CLASSES = {
    1: "old-style",
    2: "transitional",
    3: "modern",
    4: "slab serif",
    5: "slab serif",
}
_DECLARED_CLASSES |= {8: "sans serif", 9: "display", 10: "script"}


class FontOptions(Parameters):
    characters: str = parameter("0123456789", "The characters to render; each is a class.")
    sizes: str = parameter("128", "Font sizes in pixels, such as 250, 350.")

    @property
    def pixel_sizes(self) -> list[int]:
        words = self.sizes.replace(",", " ").split()
        if not words or not all(word.isdecimal() and 6 <= int(word) <= 1024 for word in words):
            raise WorkbenchError(f"Sizes are whole numbers from 6 to 1024, not {self.sizes!r}")
        return [int(word) for word in words]


@cache
def bundled_families() -> dict[str, dict[str, str]]:
    return json.loads((workbench_resources.ROOT / "printed" / "families.json").read_bytes())


def font_files(sources: Iterable[Path]) -> list[Path]:
    found = (sorted(source.rglob("*")) if source.is_dir() else [source] for source in sources)
    return [
        path
        for paths in found
        for path in paths
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".")
    ]


def diversity_note(type_classes: Sequence[str | None]) -> str:
    """The article's ratio: type classes present, out of eight. It takes one entry a family."""
    known = [name for name in type_classes if name]
    if not known:
        return "The fonts' type classes are unknown, so there is no diversity ratio."
    present = len(set(known))
    return (
        f"Font diversity ratio {present}/{len(TYPE_CLASSES)} = {present / len(TYPE_CLASSES):.1%} "
        f"(type class known for {len(known)} of {len(type_classes)} families)."
    )


def read_fonts(
    sources: Sequence[Path], options: FontOptions, families: Sequence[str] = ()
) -> Dataset:
    """Each sample's group is its font's family, or the name given for that file in `families`."""
    from fontTools.ttLib import TTFont

    paths, sizes = font_files(sources), options.pixel_sizes
    characters = list(dict.fromkeys("".join(options.characters.split())))
    rendered, notes, type_classes = [], [], {}
    for done, path in enumerate(paths):
        report("Rendering fonts", done, len(paths))
        try:
            with TTFont(path, fontNumber=0, lazy=True) as font:
                family = (
                    families[done] if families else font["name"].getBestFamilyName() or path.stem
                )
                mapped = font.getBestCmap() or {}
                declared = (
                    _DECLARED_CLASSES.get(font["OS/2"].sFamilyClass >> 8)
                    if "OS/2" in font
                    else None
                )
            faces = {
                size: ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
                for size in sizes
            }
            inks = {
                (c, size): _render(face, c)
                for size, face in faces.items()
                for c in characters
                if ord(c) in mapped
            }
        except Exception as error:  # a damaged font can raise nearly anything in either library
            notes.append(f"Skipped {path.name}: {error or type(error).__name__}")
            continue
        inks = {key: ink for key, ink in inks.items() if ink.any()}
        rendered += [(ink, c, family, f"{path.stem} {size}") for (c, size), ink in inks.items()]
        if inks:
            type_classes[family] = bundled_families().get(family, {}).get("type class", declared)
        if missing := [c for c in characters if (c, sizes[0]) not in inks]:
            notes.append(f"{path.name} has no glyph for {' '.join(missing)}")
    if not rendered:
        raise WorkbenchError(
            notes[0]
            if notes
            else (
                f"Found no font ({', '.join(SUFFIXES)}) with these "
                f"characters in {', '.join(map(str, sources))}"
            )
        )
    samples, labels, groups, names = zip(*rendered)
    notes.insert(0, diversity_note(list(type_classes.values())))
    return Dataset.of(samples, labels, name="fonts", groups=groups, names=names, notes=notes)


def _render(face: ImageFont.FreeTypeFont, character: str) -> np.ndarray:
    left, top, right, bottom = face.getbbox(character)
    image = Image.new("L", (int(right - left) + 8, int(bottom - top) + 8))
    ImageDraw.Draw(image).text((4 - left, 4 - top), character, 255, face)
    return np.array(image)
