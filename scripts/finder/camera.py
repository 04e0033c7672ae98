"""Turns a made-up sheet into a photograph or a scan: paper, dirt, light, blur and noise."""

import io
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.signal import fftconvolve

from scripts.finder.drawing import draw_line
from scripts.finder.sheet import Sheet
from scripts.finder.writers import Random, log_uniform, pick


def photographed(sheet: Sheet, size: float, patterned: float) -> np.ndarray:
    """uint8 grey. `size` is that of the text, and `patterned` the chance of security paper."""
    rng = sheet.rng
    if rng.random() < 0.12 and not (
        sheet.is_out_of_focus or sheet.is_on_a_desk
    ):  # made on a screen
        ink = np.maximum(sheet.writing, sheet.ruling).clip(0, 1)
        return (pick(rng, (255, 255, 235)) * (1 - rng.uniform(0.7, 1) * ink)).astype(np.uint8)
    ink = np.maximum(_unevenly_inked(sheet.writing, size, rng), sheet.ruling)
    lens = _any_lens(sheet, size)
    # Thin strokes are pale after blur. Contrast, flaws and noise are measured against what is left.
    strength = max(float(lens(sheet.writing).max()), 0.3)
    blurred = (lens(ink) / strength).clip(0, 1.3)
    contrast = rng.uniform(0.3, 0.95) if rng.random() < 0.82 else log_uniform(rng, 0.07, 0.3)
    flaws = gaussian_filter(_flaws(sheet, size, patterned), rng.uniform(0.3, 0.7))
    shade = (1 - contrast * blurred).clip(0.02) * (1 - contrast * flaws.clip(-1, 1))
    if rng.random() < 0.06 and not sheet.is_out_of_focus:  # a scan in black and white
        grain = rng.normal(0, 0.04, shade.shape)
        is_ink = (1 - shade) / contrast + grain > rng.uniform(0.25, 0.45)
        return (255 * (1 - gaussian_filter(is_ink * 1.0, rng.uniform(0, 0.7)))).astype(np.uint8)
    light = rng.uniform(110, 255) * _lighting(sheet.shape, rng) * _surroundings(sheet)
    grey = light * shade ** pick(rng, (1, rng.uniform(0.5, 1)))  # cameras lift the shadows
    noise = light.mean() * contrast * log_uniform(rng, 0.008, 0.1)
    grain = gaussian_filter(rng.standard_normal(sheet.shape, np.float32), rng.uniform(0, 1.3))
    grey += noise * grain / grain.std()
    if rng.random() < 0.25:  # a camera's sharpening
        grey += rng.uniform(0.3, 1.5) * (grey - gaussian_filter(grey, rng.uniform(0.8, 2)))
    grey = grey.clip(0, 255).astype(np.uint8)
    return _compressed(grey, rng) if rng.random() < 0.4 and contrast > 0.1 else grey


def _clouds(shape: tuple[int, int], grain: float, rng: Random) -> np.ndarray:
    """Smooth noise of about unit spread, whose blobs are `grain` pixels wide."""
    coarse = rng.standard_normal([int(side / grain) + 2 for side in shape], np.float32)
    return np.asarray(Image.fromarray(coarse).resize(shape[::-1], Image.Resampling.BICUBIC))


def _any_lens(sheet: Sheet, size: float) -> Callable[[np.ndarray], np.ndarray]:
    """Sharp, soft, out of focus or shaken. Print stays legible under more blur than writing."""
    rng = sheet.rng
    most = min((0.08 if sheet.has_handwriting else 0.135) * size, 4)
    blur = rng.uniform(0.45, 1) * most
    if not sheet.is_out_of_focus:
        blur = pick(rng, (0.3, 0.5, rng.uniform(0.3, 0.9), rng.uniform(0.2, 0.7) * most, blur))
    if blur < 1 or rng.random() < 0.5:
        return partial(gaussian_filter, sigma=blur * rng.uniform(0.75, 1.15, 2))
    reach = int(2 * blur) + 2
    spot = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    shake = pick(rng, (0, 0, 1)) * blur * rng.uniform(-1, 1, 2)
    width = 3.6 * blur - 1.6 * np.hypot(*shake)
    draw_line(spot, reach + 0.5 + np.array([-shake, shake]), width, 1)
    spot = gaussian_filter(spot, 0.6)

    def blurred(plane: np.ndarray) -> np.ndarray:
        return fftconvolve(np.pad(plane, reach, "edge"), spot / spot.sum(), "valid").clip(0)

    return blurred


def _unevenly_inked(writing: np.ndarray, size: float, rng: Random) -> np.ndarray:
    """Pressure varies, pencil is grainy, and a dry pen skips."""
    chance = rng.random()
    if chance < 0.45:
        return writing
    pressure = _clouds(writing.shape, max(size * rng.uniform(0.12, 0.5), 1.5), rng)
    if chance < 0.8:
        return writing * (0.85 + 0.15 * pressure).clip(0.35, 1)
    if chance < 0.9:
        return writing * (0.75 + 0.22 * _clouds(writing.shape, 1.3, rng)).clip(0.1, 1)
    return writing * (1.6 + pressure).clip(0.05, 1)


def _flaws(sheet: Sheet, size: float, patterned: float) -> np.ndarray:
    """What is on the paper beside the writing, as a share of the ink's darkness."""
    rng = sheet.rng
    flaws = np.zeros(sheet.shape, np.float32)
    if rng.random() < patterned:
        flaws += pick(rng, (_guilloche, _guilloche, _screen))(sheet.shape, rng)
    if rng.random() < 0.4:  # fibres and stains
        flaws += rng.uniform(0.01, 0.07) * _clouds(sheet.shape, log_uniform(rng, 1.5, 25), rng)
    if rng.random() < 0.2:  # the pits and flecks of rough paper
        grain = _clouds(sheet.shape, log_uniform(rng, 1.5, 5), rng)
        flaws += rng.uniform(0.05, 0.25) * (grain - rng.uniform(0.3, 1.8)).clip(0)
    if rng.random() < 0.15:  # the other side shows through
        other_side = np.roll(sheet.writing[:, ::-1], rng.integers(8, 60), 0)
        flaws += rng.uniform(0.05, 0.22) * gaussian_filter(other_side, rng.uniform(0.7, 2))
    for _ in range(pick(rng, (0, 0, 0, 2, 6, 20))):  # dust
        place = rng.random(2) * sheet.shape[::-1]
        speck = np.array([place, place + rng.normal(0, pick(rng, (0.6, 0.6, 1.5)), 2)])
        draw_line(flaws, speck, rng.uniform(0.6, min(1.3 + size / 20, 4)), rng.uniform(0.2, 1))
    if rng.random() < 0.1:  # a crease or a hair
        ends = rng.uniform(-0.5, 1.5, (2, 2)) * sheet.shape[::-1]
        crease = np.linspace(*ends, 12) + rng.normal(0, 1.5, (12, 2)).cumsum(0)
        draw_line(flaws, crease, rng.uniform(0.7, 4), rng.uniform(0.08, 0.35))
    return flaws


def _guilloche(shape: tuple[int, int], rng: Random) -> np.ndarray:
    """One or two families of fine wavy lines."""
    rows, columns = np.indices(shape, np.float32)
    pattern = np.zeros(shape, np.float32)
    for _ in range(rng.integers(1, 3)):
        angle = pick(rng, (rng.normal(0, 0.2), rng.uniform(0, np.pi)))
        pitch = log_uniform(rng, 3, 13)
        bend = rng.uniform(0, 10) * _clouds(shape, rng.uniform(30, 90), rng)
        phase = (rows * np.cos(angle) + columns * np.sin(angle) + bend) / pitch
        distance = np.abs(phase % 1 - 0.5) * pitch
        pattern = np.maximum(pattern, (rng.uniform(0.8, 1.2) - distance).clip(0, 1))
    return rng.uniform(0.15, 0.6) * pattern


def _screen(shape: tuple[int, int], rng: Random) -> np.ndarray:
    """A small tile, repeated: a halftone, a weave or microprint."""
    tile = gaussian_filter(rng.standard_normal(rng.integers(3, 14, 2)), 0.5, mode="wrap")
    pattern = np.tile(tile / tile.std(), [side // 3 + 1 for side in shape])
    return rng.uniform(0.03, 0.13) * pattern[: shape[0], : shape[1]]


def _lighting(shape: tuple[int, int], rng: Random) -> np.ndarray:
    light = 1 - rng.uniform(0, 0.12) * np.abs(_clouds(shape, 120, rng))
    if rng.random() < 0.12:  # a shadow
        edge = _clouds(shape, rng.uniform(50, 160), rng) * log_uniform(rng, 2, 25)
        light *= 1 - rng.uniform(0.15, 0.6) * (0.5 + 0.5 * np.tanh(edge))
    return light


def _surroundings(sheet: Sheet) -> np.ndarray:
    """A shaded patch. Or, clear of the writing, a desk past the sheet's edges or a fingertip."""
    rng = sheet.rng
    around = np.ones(sheet.shape, np.float32)
    chance = 0.2 if sheet.is_on_a_desk else rng.random()
    if chance > 0.25:
        return around
    rows, columns = np.indices(sheet.shape, np.float32)
    y, x = rng.random(2) * sheet.shape
    tall, wide = (log_uniform(rng, 8, 90) for _ in range(2))
    if chance < 0.06:
        is_shaded = (np.abs(rows - y) < tall) & (np.abs(columns - x) < wide)
        return gaussian_filter(np.where(is_shaded, rng.uniform(0.6, 0.9), around), 0.7)
    texture = rng.uniform(0, 0.15) * _clouds(sheet.shape, log_uniform(rng, 1.5, 15), rng)
    desk = rng.uniform(0.1, 1.1) * (1 + texture)
    for side in rng.permutation(4)[: 4 if sheet.is_on_a_desk else rng.integers(1, 5)]:
        angle = side * np.pi / 2 + rng.normal(0, 0.12)
        outward = rows * np.cos(angle) + columns * np.sin(angle)
        depth = np.ptp(outward) * rng.uniform(0.03, 0.28 if sheet.is_on_a_desk else 0.5)
        is_off = outward > outward.max() - depth
        if chance < 0.11:
            is_off &= np.hypot((rows - y) / tall, (columns - x) / wide) < 1.5
        if not (sheet.writing[is_off] > 0.2).any():
            around[is_off] = desk[is_off]
            sheet.rules[:, is_off] = 0
    return gaussian_filter(around, rng.uniform(0.4, 2))


def _compressed(grey: np.ndarray, rng: Random) -> np.ndarray:
    file = io.BytesIO()
    Image.fromarray(grey).save(file, "JPEG", quality=int(rng.integers(35, 90)))
    return np.array(Image.open(file))
