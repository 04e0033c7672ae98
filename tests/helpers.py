"""Inputs that the tests and the benchmarks make for themselves."""

import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from python_calamine import load_workbook

from scripts.pen_styles import pendigits

_TURN = np.linspace(0, 2 * np.pi, 40)
# Pen strokes in a unit square, as (x, y) with y downward.
STROKES = {
    "0": [np.stack([0.5 - 0.32 * np.sin(_TURN), 0.5 - 0.5 * np.cos(_TURN)], 1)],
    "3": [
        np.stack([0.45 + 0.3 * np.sin(_TURN[:28] - 1), 0.24 - 0.24 * np.cos(_TURN[:28] - 1)], 1),
        np.stack([0.45 + 0.33 * np.sin(_TURN[:28]), 0.74 - 0.26 * np.cos(_TURN[:28])], 1),
    ],
    "4": [np.array([(0.25, 0), (0.15, 0.55), (0.8, 0.55)]), np.array([(0.7, 0), (0.65, 1)])],
    "7": [np.array([(0.1, 0), (0.85, 0), (0.4, 1)])],
}


def drawn(label, size=120, pen=10, corner=(40, 40), canvas=200):
    """A digit as ink."""
    strokes = [(stroke * size + corner).astype(np.int32) for stroke in STROKES[label]]
    return cv2.polylines(np.zeros((canvas, canvas), np.uint8), strokes, False, 255, pen)


def typeset(rows, size=32, width=None, ruled=False):
    """Rows of cells in Pillow's own font, which the finder was not trained on. Dark on white."""
    font = ImageFont.load_default(size)
    cell_wide = max(font.getlength(cell) for row in rows for cell in row) + 2 * size
    across = size + cell_wide * np.arange(len(rows[0]) + 1)
    down = size + 2 * size * np.arange(len(rows) + 1)
    page = Image.new("L", (width or int(across[-1]) + size, int(down[-1]) + size), 255)
    pen = ImageDraw.Draw(page)
    for row, top in zip(rows, down):
        for cell, left in zip(row, across):
            pen.text((left + size / 2, top + size), cell, 0, font, anchor="lm")
    if ruled:
        for x in across:
            pen.line((x, down[0], x, down[-1]), 40, 2)
        for y in down:
            pen.line((across[0], y, across[-1], y), 40, 2)
    return np.array(page)


def sheets_of(path):
    workbook = load_workbook(path)
    sheets = [
        workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names
    ]
    return {sheet.name: sheet.to_python() for sheet in sheets}


def run_cli(*arguments, **options):
    command = [sys.executable, "-m", "workbench", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def pen_trajectories(path):
    """(label, strokes) from a UNIPEN file, each scaled into the unit square with y downward."""
    for label, strokes in pendigits(path):
        extent = np.concatenate(strokes).max()
        yield label, [stroke / extent for stroke in strokes if len(stroke)]


def manual_blocks(language):
    root = Path(__file__).parents[1]
    text = "".join(
        page.read_text() for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]
    )
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
