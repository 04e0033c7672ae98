"""The open fonts that made-up pages are printed in. DejaVu is left out, so that tests can use it."""

import string
import subprocess
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from PIL import ImageFont

from scripts.finder.shapes import UNIT, Shape, class_of, field_of
from workbench.io.datasets.fonts import bundled_families

Face = dict[str, Shape]

ACCENTED = "éèêàäöüñçíóÉÄÖÅ"
SYMBOLS = "=()%$€£#*?!&\"'[]<>"
HANDWRITING = (
    "fonts-breip",
    "fonts-bwht",
    "fonts-comic-neue",
    "fonts-dkg-handwriting",
    "fonts-humor-sans",
    "fonts-rufscript",
    "fonts-sjfonts",
)
_NOTO = "fonts-noto-core"
_CJK = "fonts-droid-fallback"
_LATIN = string.ascii_letters + string.digits + ".,-+/:−–" + ACCENTED + SYMBOLS
_FACES_PER_PACKAGE = 6
_PLAIN_PACKAGES = {"fonts-liberation2": 12, "fonts-texgyre": 30, "fonts-roboto-unhinted": 10}
_OTHER_SCRIPTS = {
    "Arabic": (0x627, 0x669),
    "Armenian": (0x531, 0x586),
    "Bengali": (0x985, 0x9EF),
    "Devanagari": (0x905, 0x96F),
    "Ethiopic": (0x1200, 0x1260),
    "Georgian": (0x10D0, 0x10F0),
    "Hebrew": (0x5D0, 0x5EA),
    "Khmer": (0x1780, 0x17E9),
    "Myanmar": (0x1000, 0x1049),
    "Tamil": (0xB85, 0xBEF),
    "Thai": (0xE01, 0xE59),
}
_TRIAL_SIZE = 100
_LARGEST_POINT = 0.4  # a font with a larger one draws key caps or ornaments


def unpack(folder: Path) -> None:
    """Fetch Debian's font packages into a folder each, without installing them."""
    for package in [*_printing_packages(), *HANDWRITING, _NOTO, _CJK]:
        target = folder / package
        if not target.exists():
            folder.mkdir(parents=True, exist_ok=True)
            subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
            archive = next(folder.glob(f"{package}_*.deb"))
            subprocess.run(["dpkg", "-x", archive, target], check=True)


def printing_faces(folder: Path, rng: np.random.Generator) -> list[Face]:
    faces = []
    for package in _printing_packages():
        files = _files(folder / package)
        count = _PLAIN_PACKAGES.get(package, _FACES_PER_PACKAGE)
        faces += _latin_faces([files[k] for k in rng.permutation(len(files))[:count]])
    return faces


def handwriting_faces(folder: Path) -> list[Face]:
    return _latin_faces([file for package in HANDWRITING for file in _files(folder / package)])


def other_script_faces(folder: Path) -> list[Face]:
    ranges = []
    for script, (first, last) in _OTHER_SCRIPTS.items():
        for file in sorted((folder / _NOTO).rglob(f"Noto*{script}-*.ttf")):
            ranges.append((file, range(first, last + 1)))
    cjk = next((folder / _CJK).rglob("DroidSansFallbackFull.ttf"))
    ranges += [(cjk, range(0x4E00 + start, 0x9000, 150)) for start in range(4)]
    ranges.append((cjk, range(0x3042, 0x30F3)))
    faces = []
    for file, codes in ranges:
        letters = "".join(chr(code) for code in codes if chr(code).isalnum())
        faces.append(_face(file, letters, measured=letters[:10]))
    return faces


def _printing_packages() -> list[str]:
    packages = {family["package"] for family in bundled_families().values()}
    return sorted(packages - set(HANDWRITING) | {"fonts-ocr-b"})


def _files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*.[ot]tf") if not file.is_symlink())


def _latin_faces(files: list[Path]) -> list[Face]:
    faces = [_face(file, _LATIN, measured="HET") for file in files]
    needed = set(string.ascii_letters + string.digits + ".,-/:")
    whole = [face for face in faces if needed <= set(face)]
    return [face for face in whole if face["."].tall < _LARGEST_POINT]


def _face(file: Path, characters: str, measured: str) -> Face:
    """The characters that a font has, scaled so that those in `measured` are one unit tall."""
    known = TTFont(file).getBestCmap() or {}
    trial = ImageFont.truetype(file, _TRIAL_SIZE, layout_engine=ImageFont.Layout.BASIC)
    tall = np.median([trial.getmask(character).size[1] for character in measured])
    if not tall:
        return {}
    font = trial.font_variant(size=_TRIAL_SIZE * UNIT / tall)
    face = {}
    for character in characters:
        drawn, (left, top) = font.getmask2(character, "L", anchor="ls")
        mask = np.array(drawn).reshape(drawn.size[::-1]) > 100
        if ord(character) not in known or not mask.any():
            continue
        rows, columns = np.nonzero(mask)
        before = left + columns.min()
        after = font.getlength(character) - left - columns.max() - 1
        face[character] = Shape(
            field_of(mask, is_path=False),
            is_path=False,
            taught=class_of(character),
            top=(top + rows.min()) / UNIT,
            bearings=(before / UNIT, after / UNIT),
        )
    return face
