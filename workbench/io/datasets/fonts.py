"""Data sets rendered from font files."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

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
    8: "sans serif",
    9: "display",
    10: "script",
}
_SMALLEST_SIZE = 6
_LARGEST_SIZE = 1024
_MARGIN = 4  # pixels of paper round a rendered glyph


class FontOptions(Parameters):
    """What to render from each font."""

    characters: str = parameter("0123456789", "The characters to render; each is a class.")
    sizes: str = parameter("128", "Font sizes in pixels, such as 250, 350.")

    @property
    def pixel_sizes(self) -> list[int]:
        """`sizes` as numbers, checked."""
        words = self.sizes.replace(",", " ").split()
        if not words or not all(map(_is_size, words)):
            raise WorkbenchError(
                f"Sizes are whole numbers from {_SMALLEST_SIZE} to {_LARGEST_SIZE}, "
                f"not {self.sizes!r}"
            )
        return [int(word) for word in words]


def _is_size(word: str) -> bool:
    return word.isdecimal() and _SMALLEST_SIZE <= int(word) <= _LARGEST_SIZE


@cache
def bundled_families() -> dict[str, dict[str, str]]:
    """What is recorded of each family in the bundled printed set, such as its "type class"."""
    return json.loads((workbench_resources.ROOT / "printed" / "families.json").read_bytes())


def font_files(sources: Iterable[Path]) -> list[Path]:
    """The font files among `sources` and anywhere inside those that are folders."""
    paths = []
    for source in sources:
        paths += sorted(source.rglob("*")) if source.is_dir() else [source]
    visible = [path for path in paths if not path.name.startswith(".")]
    return [path for path in visible if path.suffix.lower() in SUFFIXES]


def diversity_note(type_classes: Sequence[str | None]) -> str:
    """A sentence that gives the font diversity ratio: the share of `TYPE_CLASSES` present.

    `type_classes` has an entry for each family, which is None if its class is unknown.
    """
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
    """Render a sample for each font, size and character. What is skipped goes in the set's notes.

    A sample's group is its font's family, or the name given for that file in `families`.
    """
    paths = font_files(sources)
    sizes = options.pixel_sizes
    characters = list(dict.fromkeys("".join(options.characters.split())))
    rendered = []
    notes = []
    type_classes = {}
    for done, path in enumerate(paths):
        report("Rendering fonts", done, len(paths))
        try:
            font = _describe(path, families[done] if families else None)
            inks = _render_all(path, [c for c in characters if ord(c) in font.code_points], sizes)
        except Exception as error:  # a damaged font can raise nearly anything in either library
            notes.append(f"Skipped {path.name}: {str(error) or type(error).__name__}")
            continue
        for (character, size), ink in inks.items():
            rendered.append((ink, character, font.family, f"{path.stem} {size}"))
        if inks:
            recorded = bundled_families().get(font.family, {})
            type_classes[font.family] = recorded.get("type class", font.type_class)
        missing = [character for character in characters if (character, sizes[0]) not in inks]
        if missing:
            notes.append(f"{path.name} has no glyph for {' '.join(missing)}")
    if not rendered:
        if notes:
            raise WorkbenchError(notes[0])
        raise WorkbenchError(
            f"Found no font ({', '.join(SUFFIXES)}) with these "
            f"characters in {', '.join(map(str, sources))}"
        )
    samples, labels, groups, names = zip(*rendered)
    notes.insert(0, diversity_note(list(type_classes.values())))
    return Dataset.of(samples, labels, name="fonts", groups=groups, names=names, notes=notes)


class _FontInfo(NamedTuple):
    family: str
    type_class: str | None  # as the font declares it
    code_points: set[int]


def _describe(path: Path, family: str | None) -> _FontInfo:
    """What a font file says of itself. A given `family` takes the place of its own."""
    from fontTools.ttLib import TTFont

    with TTFont(path, fontNumber=0, lazy=True) as font:
        if family is None:
            family = font["name"].getBestFamilyName() or path.stem
        code_points = set(font.getBestCmap() or {})
        type_class = None
        if "OS/2" in font:
            type_class = _DECLARED_CLASSES.get(font["OS/2"].sFamilyClass >> 8)
    return _FontInfo(family, type_class, code_points)


def _render_all(
    path: Path, characters: Sequence[str], sizes: Sequence[int]
) -> dict[tuple[str, int], np.ndarray]:
    """The ink of each (character, size) that is not blank."""
    inks = {}
    for size in sizes:
        face = ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
        for character in characters:
            ink = _render(face, character)
            if ink.any():
                inks[character, size] = ink
    return inks


def _render(face: ImageFont.FreeTypeFont, character: str) -> np.ndarray:
    left, top, right, bottom = face.getbbox(character)
    image = Image.new("L", (int(right - left) + 2 * _MARGIN, int(bottom - top) + 2 * _MARGIN))
    ImageDraw.Draw(image).text((_MARGIN - left, _MARGIN - top), character, 255, face)
    return np.array(image)
