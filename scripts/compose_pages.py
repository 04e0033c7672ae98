"""Compose MNIST test digits onto synthetic paper. Run it to rewrite the bundled sample page."""

from collections.abc import Collection
from pathlib import Path

import cv2
import numpy as np

import workbench as wb
from workbench.algorithms.ink import cropped

KINDS = (
    "plain", "shadow", "hard shadow", "ruled", "dark ruled", "squared", "desk", "sloping", "thin",
    "faint", "broken", "touching", "boxes", "form", "inverted", "blurred",
)  # fmt: skip


def compose(
    mnist: wb.Dataset, kinds: Collection[str], seed: int = 0, rows: int = 4, columns: int = 8
) -> tuple[np.ndarray, list[str]]:
    """An RGB page with these kinds of trouble, and the text of its lines."""
    rng = np.random.default_rng(seed)
    step = int(rng.integers(70, 130))
    ink = np.zeros((int((rows + 1.6) * step * 1.3), (columns + 3) * step), np.float32)
    print_ink, lines = np.zeros_like(ink), []
    for row in range(rows):
        chosen = rng.choice(np.flatnonzero(mnist.test), columns)
        lines.append("".join(mnist.texts[chosen]))
        x, middle = 2 * step, int((row + 1.3) * step * 1.3)
        for column, index in enumerate(chosen):
            glyph = _glyph(mnist.samples[index], step, kinds, rng)
            top = middle - len(glyph) // 2 + int(rng.integers(-4, 5))
            left = (column + 2) * step - glyph.shape[1] // 2
            if "touching" in kinds and column % 2:
                left = x - step // 10
            window = ink[top : top + len(glyph), left : left + glyph.shape[1]]
            np.maximum(window, glyph, out=window)
            x = left + glyph.shape[1]
            if "boxes" in kinds or "form" in kinds:
                half = np.array((0.44, 0.5) if "boxes" in kinds else (0.5, 0.65)) * step
                corners = [
                    np.rint(((column + 2) * step, middle) + side * half).astype(int)
                    for side in (-1, 1)
                ]
                cv2.rectangle(print_ink, *corners, 0.85, 3)
    if {"ruled", "dark ruled", "squared"} & {*kinds}:
        spacing = int(step * (0.55 if "squared" in kinds else 1.3))
        for line in range(2):
            print_ink[int(1.5 * step * 1.3) % spacing + line :: spacing] = (
                0.8 if "dark ruled" in kinds else 0.3
            )
            print_ink[:, line::spacing] += 0.3 * ("squared" in kinds)
    pen = np.array([(0.85, 0.85, 0.8), (0.85, 0.75, 0.4), (0.3, 0.8, 0.8)][seed % 3]) * (
        0.3 if "faint" in kinds else 1
    )
    page = (
        (1 - ink[..., None] * pen)
        * (1 - print_ink.clip(0, 0.9)[..., None] * (1, 0.9, 0.7))
        * (240, 236, 226)
    )
    return _photographed(page.astype(np.float32), kinds, rng), lines


def _glyph(
    sample: np.ndarray, step: int, kinds: Collection[str], rng: np.random.Generator
) -> np.ndarray:
    zoom = step * rng.uniform(0.52, 0.66) / 20
    glyph = cv2.resize(sample, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    if "thin" in kinds:
        from workbench.algorithms.thinning import skeleton

        glyph = cv2.dilate(skeleton(glyph > 110).astype(np.uint8) * 255, np.ones((2, 2), np.uint8))
    glyph = (cropped(glyph) / 255 * 2.5 - 0.9).clip(0, 1)
    if "broken" in kinds:
        gap = int(rng.uniform(0.25, 0.75) * len(glyph))
        glyph[gap : gap + max(3, step // 25)] = 0
    return glyph


def _photographed(page: np.ndarray, kinds: Collection[str], rng: np.random.Generator) -> np.ndarray:
    size = np.array(page.shape[1::-1])
    if "sloping" in kinds:
        turn = cv2.getRotationMatrix2D(size / 2, rng.choice([-1, 1]) * rng.uniform(5, 10), 0.92)
        page = cv2.warpAffine(page, turn, size, borderMode=cv2.BORDER_REPLICATE)
    if "desk" in kinds:
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size
        moved = corners + size * (0.2 + rng.uniform(-0.09, 0.09, (4, 2)))
        size = (size * 1.4).astype(int)
        grain = cv2.resize(rng.normal(1, 0.12, (200, 6)).astype(np.float32), size)[..., None]
        view = cv2.getPerspectiveTransform(corners.astype(np.float32), moved.astype(np.float32))
        desk = (grain * (120, 90, 60)).astype(np.float32)
        page = cv2.warpPerspective(page, view, size, desk, borderMode=cv2.BORDER_TRANSPARENT)
    if "shadow" in kinds:
        light = cv2.resize(
            rng.uniform(0.4, 1, (3, 3)).astype(np.float32), size, interpolation=cv2.INTER_CUBIC
        )
        page *= light[..., None]
    if "hard shadow" in kinds:
        y, x = np.indices(page.shape[:2])
        page *= (
            0.75
            + 0.25
            * np.tanh((x + rng.normal(0, 0.6) * (y - size[1] / 2) - size[0] / 2) / 5)[..., None]
        )
    page = cv2.GaussianBlur(page, (0, 0), 3 if "blurred" in kinds else 0.7) + rng.normal(
        0, 3, (*page.shape[:2], 1)
    )
    return (255 - page if "inverted" in kinds else page).clip(0, 255).astype(np.uint8)


if __name__ == "__main__":
    sample, text = compose(wb.load_dataset("mnist"), ("ruled", "shadow", "desk"), seed=1)
    cv2.imwrite(
        str(Path(__file__).parents[1] / "resources/reading/sample-page.jpg"),
        sample[..., ::-1],
        [cv2.IMWRITE_JPEG_QUALITY, 80],
    )
    print(*text, sep="\n")
