"""Data sets rendered from font files."""

import io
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
from workbench.core.wording import listed
from workbench.io.datasets.naming import base_name, stem_of
from workbench.io.sources import Entry, entry_of, files_in_folder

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


def font_files(sources: Iterable[Path]) -> list[Entry]:
    """The font files among `sources` and anywhere inside those that are folders."""
    files = []
    for source in sources:
        files += files_in_folder(source) if source.is_dir() else [entry_of(source)]
    return [file for file in files if file.suffix in SUFFIXES]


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
    files = font_files(sources)
    if not files:
        raise WorkbenchError(
            f"Found no font ({', '.join(SUFFIXES)}) in {listed(list(map(str, sources)))}"
        )
    return rendered(files, options, families)


def rendered(files: Sequence[Entry], options: FontOptions, families: Sequence[str] = ()) -> Dataset:
    """As `read_fonts`. Each face of a collection counts as a font."""
    sizes = options.pixel_sizes
    characters = list(dict.fromkeys("".join(options.characters.split())))
    glyphs = []
    notes = []
    type_classes = {}
    for done, file in enumerate(files):
        report("Rendering fonts", done, len(files))
        try:
            faces = _faces(file, families[done] if families else None)
            inks_of_faces = [_render_all(face, characters, sizes) for face in faces]
        except Exception as error:  # a damaged font can raise nearly anything in either library
            notes.append(f"Skipped {base_name(file.name)}: {str(error) or type(error).__name__}")
            continue
        for face, inks in zip(faces, inks_of_faces):
            number = f" #{face.number}" if len(faces) > 1 else ""
            name = base_name(file.name)
            for (character, size), ink in inks.items():
                glyphs.append((ink, character, face.family, f"{stem_of(name)}{number} {size}"))
            if inks:
                recorded = bundled_families().get(face.family, {})
                type_classes[face.family] = recorded.get("type class", face.type_class)
            missing = [character for character in characters if (character, sizes[0]) not in inks]
            if missing:
                notes.append(f"{name}{number} has no glyph for {' '.join(missing)}")
    if not glyphs:
        raise WorkbenchError(notes[0] if notes else "Give some characters to render")
    samples, labels, groups, names = zip(*glyphs)
    notes.insert(0, diversity_note(list(type_classes.values())))
    return Dataset.of(samples, labels, name="fonts", groups=groups, names=names, notes=notes)


class _Face(NamedTuple):
    data: bytes  # of its file
    number: int  # its place in that
    family: str
    type_class: str | None  # as the font declares it
    code_points: set[int]


def _faces(file: Entry, family: str | None) -> list[_Face]:
    """What a font file says of itself. A given `family` takes the place of its own."""
    from fontTools.ttLib import TTCollection, TTFont

    data = file.read()
    if data.startswith(b"ttcf"):
        fonts = TTCollection(io.BytesIO(data), lazy=True).fonts
    else:
        fonts = [TTFont(io.BytesIO(data), lazy=True)]
    faces = []
    for number, font in enumerate(fonts):
        name = family or font["name"].getBestFamilyName() or stem_of(base_name(file.name))
        type_class = None
        if "OS/2" in font:
            type_class = _DECLARED_CLASSES.get(font["OS/2"].sFamilyClass >> 8)
        faces.append(_Face(data, number, name, type_class, set(font.getBestCmap() or {})))
    return faces


def _render_all(
    face: _Face, characters: Sequence[str], sizes: Sequence[int]
) -> dict[tuple[str, int], np.ndarray]:
    """The ink of each (character, size) that the face has, and that is not blank."""
    inks = {}
    basic = ImageFont.Layout.BASIC
    for size in sizes:
        font = ImageFont.truetype(io.BytesIO(face.data), size, face.number, layout_engine=basic)
        for character in characters:
            if ord(character) in face.code_points and (ink := _render(font, character)).any():
                inks[character, size] = ink
    return inks


def _render(face: ImageFont.FreeTypeFont, character: str) -> np.ndarray:
    left, top, right, bottom = face.getbbox(character)
    image = Image.new("L", (int(right - left) + 2 * _MARGIN, int(bottom - top) + 2 * _MARGIN))
    ImageDraw.Draw(image).text((_MARGIN - left, _MARGIN - top), character, 255, face)
    return np.array(image)
