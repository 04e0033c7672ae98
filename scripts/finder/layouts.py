"""The ways in which writing is laid out on a made-up sheet. Each returns the size of its text."""

from dataclasses import replace

import numpy as np

from scripts.finder.sheet import Sheet
from scripts.finder.stock import Stock
from scripts.finder.writers import (
    Random,
    Writer,
    any_writer,
    digit_writer,
    figure_printer,
    log_uniform,
    pick,
    printer,
)
from workbench.scan.sorts import LARGEST_TEXT, SMALLEST_TEXT

_BEYOND = 30  # pixels; a turned sheet must still fill the picture


def any_size(rng: Random) -> float:
    """Mostly one that the network is to find. It must also learn to leave the others alone."""
    chance = rng.random()
    if chance < 0.06:
        return log_uniform(rng, 3.5, SMALLEST_TEXT)
    if chance < 0.18:
        return log_uniform(rng, LARGEST_TEXT, 260)
    return log_uniform(rng, SMALLEST_TEXT, LARGEST_TEXT)


def lines(sheet: Sheet, stock: Stock) -> float:
    rng = sheet.rng
    tall, wide = sheet.shape
    size = usual_size = any_size(rng)
    writer = any_writer(stock, rng)
    leading = pick(rng, (rng.uniform(1.35, 1.8), rng.uniform(1.5, 3)))
    is_spaced_out = rng.random() < 0.2
    is_underlined = rng.random() < 0.12
    margin = pick(rng, (-_BEYOND, rng.uniform(0, wide / 3)))
    y = rng.uniform(0.4 * size, 0.7 * size + min(size, tall / 2))
    while y - size < tall:
        x = margin + rng.uniform(-size, 0) * (margin < 0)
        end = pick(rng, (wide + _BEYOND, wide + _BEYOND, rng.uniform(0.4, 1) * wide))
        if is_underlined:
            below = y + size * rng.uniform(-0.05, 0.35)
            sheet.rule((x - size, below), (end + size, below), *_any_rule(rng, size))
        while x < end:
            text = writer.single(rng) if is_spaced_out else writer.word(rng)
            word, width = writer.laid_out(text, rng)
            sheet.write(writer, word, x, y, size)
            x += size * (width + pick(rng, (0.4, rng.uniform(0.4, 1.6))))
        y += 0.3 * size
        if rng.random() < 0.2:
            writer = any_writer(stock, rng)
            size = pick(rng, (size, usual_size * log_uniform(rng, 0.5, 2)))
        y += size * (leading - 0.3 + pick(rng, (0, 0, 0, 0, 0, 1.5)))
    if rng.random() < 0.25:
        _ruled_paper(sheet, usual_size)
    return usual_size


def scattered(sheet: Sheet, stock: Stock) -> float:
    """A few glyphs of mixed sizes, or none."""
    rng = sheet.rng
    writer = pick(rng, (any_writer, digit_writer))(stock, rng)
    usual_size = any_size(rng)
    taken: list[tuple[np.ndarray, float]] = []
    for _ in range(pick(rng, (0, 0, 1, 1, 6, 12, 20, 30))):
        size = usual_size * log_uniform(rng, 0.6, 1.6)
        place = rng.uniform(0.1, 0.9, 2) * sheet.shape[::-1]
        if all(np.abs(place - other).max() > 0.75 * (size + room) for other, room in taken):
            taken.append((place, size))
            word, width = writer.laid_out(writer.single(rng), rng)
            sheet.write(writer, word, place[0] - width * size / 2, place[1] + size / 2, size)
    if rng.random() < 0.4:
        _ruled_paper(sheet, usual_size)
    return usual_size


def far_away(sheet: Sheet, stock: Stock) -> float:
    """A whole sheet on a desk. It is no glyph, and its writing is mostly too small to read."""
    rng = sheet.rng
    size = log_uniform(rng, 2, 14)
    sheet.is_on_a_desk = True
    writer = any_writer(stock, rng)
    for x, y in rng.uniform(0.3, 0.7, (rng.integers(12), 2)) * sheet.shape[::-1]:
        sheet.write(writer, writer.laid_out(writer.single(rng), rng)[0], x, y, size)
    return size


def table(sheet: Sheet, stock: Stock) -> float:
    """Cells of one glyph or one word each, in a lattice or as separate boxes."""
    rng = sheet.rng
    size = min(any_size(rng), 120)
    writers = [pick(rng, (any_writer, printer))(stock, rng), any_writer(stock, rng)]
    writers = writers[: pick(rng, (1, 1, 2))]
    if rng.random() < 0.35:  # a snapshot of printed figures, taken from too near
        size = log_uniform(rng, 14, 32)
        writers = [figure_printer(stock, rng) for _ in range(3)]
        sheet.is_out_of_focus = True
    holds_words = rng.random() < 0.3 and not sheet.is_out_of_focus
    cell_tall = size * log_uniform(rng, 1.35, 3.2)
    cell_wide = cell_tall * (rng.uniform(2, 4) if holds_words else rng.uniform(0.85, 1.7))
    across = _walls(rng, sheet.shape[1], cell_wide)
    down = _walls(rng, sheet.shape[0], cell_tall)
    width, darkness = _any_rule(rng, size)
    inset = pick(rng, (0, 0, 0, 0, 0, 0.1)) * cell_tall
    if not inset:
        _lattice(sheet, across, down, width, darkness)
    filled = pick(rng, (0.4, 0.7, 1))
    for top in down[:-1]:
        for left in across[:-1]:
            if inset:
                sides = np.array([left + inset, left + cell_wide - inset])
                ends = np.array([top + inset, top + cell_tall - inset])
                _lattice(sheet, sides, ends, width, darkness)
            if rng.random() < filled:
                cell = (left, top, cell_wide, cell_tall)
                _fill_cell(sheet, pick(rng, writers), cell, size, holds_words)
    return size


def field(sheet: Sheet, stock: Stock) -> float:
    """One number that was cut out of a form, perhaps too tightly."""
    rng = sheet.rng
    tall, wide = sheet.shape
    size = min(tall * rng.uniform(0.5, 0.95), LARGEST_TEXT) * pick(rng, (1, 1, 1, 0.6))
    writer = pick(rng, (*[digit_writer] * 7, printer))(stock, rng)
    writer = replace(writer, gap=min(writer.gap, rng.uniform(0.05, 0.35)))
    word, width = writer.laid_out(writer.amount(rng), rng)
    spare = wide - width * size
    baseline = (tall + size) / 2 + rng.normal(0, 0.18) * (tall - 0.8 * size)
    sheet.write(writer, word, rng.uniform(min(spare, 0), max(spare, 0)), baseline, size)
    for y in (rng.uniform(0, 0.12) * tall, baseline + size * rng.uniform(-0.15, 0.3)):
        if rng.random() < 0.3:
            sheet.rule((-_BEYOND, y), (wide + _BEYOND, y), *_any_rule(rng, size))
    if rng.random() < 0.1:  # the heads of the next line
        below = printer(stock, rng)
        word, _ = below.laid_out(below.word(rng) + below.word(rng), rng)
        sheet.write(below, word, rng.uniform(0, wide / 2), tall + 0.45 * size, 0.6 * size)
    return size


def _fill_cell(sheet: Sheet, writer: Writer, cell: tuple, size: float, holds_word: bool) -> None:
    rng = sheet.rng
    left, top, wide, tall = cell
    size *= np.exp(rng.normal(0, 0.12 * writer.unsteadiness))
    text = writer.word(rng) if holds_word else writer.single(rng)
    word, width = writer.laid_out(text, rng)
    while len(word) > 1 and width * size > wide:
        text = text[:-1]
        word, width = writer.laid_out(text, rng)
    stray = rng.normal(0, 0.03 + 0.22 * writer.unsteadiness, 2)
    x = left + (wide - width * size) * (0.5 + stray[0])
    y = top + size + (tall - size) * (0.5 + stray[1])
    sheet.write(writer, word, x, y, size)


def _walls(rng: Random, length: int, pitch: float) -> np.ndarray:
    """They run past the picture's edges, or else the table ends in sight."""
    first = pick(rng, (-_BEYOND - pitch, -_BEYOND - pitch, 0)) + rng.uniform(0, pitch)
    last = pick(rng, (length + _BEYOND + pitch, length + _BEYOND + pitch, length))
    return np.arange(first, max(last, first + 1.5 * pitch), pitch)


def _lattice(
    sheet: Sheet, across: np.ndarray, down: np.ndarray, width: float, darkness: float
) -> None:
    """Every few lines may be bolder."""
    rng = sheet.rng
    period = rng.integers(2, 6)
    bolder = (width * pick(rng, (1, rng.uniform(1.5, 4))), max(darkness, rng.uniform(0, 1.2)))
    for number, y in enumerate(down, rng.integers(period)):
        look = (width, darkness) if number % period else bolder
        sheet.rule((across[0], y), (across[-1], y), *look)
    for number, x in enumerate(across, rng.integers(period)):
        look = (width, darkness) if number % period else bolder
        sheet.rule((x, down[0]), (x, down[-1]), *look)


def _ruled_paper(sheet: Sheet, size: float) -> None:
    """Lines or squares that the writing ignores."""
    rng = sheet.rng
    tall, wide = sheet.shape
    pitch = max(size * log_uniform(rng, 0.45, 2.2), 7)
    width = min(log_uniform(rng, 0.5, 1 + size / 20), pitch / 6)
    darkness = log_uniform(rng, 0.15, 0.8)
    is_level, is_upright = pick(rng, ((1, 0), (1, 0), (1, 1), (1, 1), (0, 1)))
    start = rng.uniform(0, pitch) - _BEYOND
    for y in np.arange(start, is_level * (tall + _BEYOND - start) + start, pitch):
        sheet.rule((-_BEYOND, y), (wide + _BEYOND, y), width, darkness)
    for x in np.arange(start, is_upright * (wide + _BEYOND - start) + start, pitch):
        sheet.rule((x, -_BEYOND), (x, tall + _BEYOND), width, darkness)


def _any_rule(rng: Random, size: float) -> tuple[float, float]:
    """Its width and its darkness."""
    width = min(log_uniform(rng, 0.5, 1 + size / 12), size / 8)
    return width, pick(rng, (1, rng.uniform(0.3, 1.2)))
