import json

import cv2
import numpy as np
import pytest

import workbench as wb
from scripts.compose_pages import KINDS, compose
from tests.helpers import drawn, run_cli


def edit_distance(truth, got, within=False):
    from rapidfuzz.distance import Levenshtein

    starts = range(max(1, len(got) - len(truth) + 3)) if within else [0]
    return min(
        Levenshtein.distance(truth, got[k : k + len(truth)] if within else got) for k in starts
    )


def text_of(page):
    return "".join(page.lines).replace(" ", "")


@pytest.mark.parametrize(
    "kinds",
    [*((kind,) for kind in KINDS), ("squared", "sloping", "shadow", "thin"), ("form", "desk")],
    ids="+".join,
)
def test_each_kind_of_paper(mnist, kinds):
    pixels, lines = compose(mnist, kinds, seed=7)
    page = wb.read_page(pixels)
    assert len(page.lines) == 4
    assert edit_distance("".join(lines), text_of(page)) <= {"touching": 12, "broken": 5}.get(
        kinds[0], 2
    )
    if {"form", "boxes"} & {*kinds}:
        assert [glyph.cell for glyph in page.glyphs] == [divmod(k, 8) for k in range(32)]


def test_cutting_earns_its_keep(mnist):
    pixels, lines = compose(mnist, ["touching"], seed=7)
    cut, whole = (
        edit_distance("".join(lines), text_of(wb.read_page(pixels, settings={"scan.split": on})))
        for on in (True, False)
    )
    assert cut < whole / 2


def test_print_in_words_and_boxes_in_the_pages_own_pixels():
    page = np.full((3000, 4000), 235, np.uint8)
    cv2.putText(page, "2048 7356", (900, 1500), cv2.FONT_HERSHEY_SIMPLEX, 7, 20, 14)
    read = wb.read_page(page)
    assert read.lines == ["2048 7356"]
    assert read.glyphs[0].box[:2] == pytest.approx(cv2.boundingRect(235 - page)[:2], abs=12)


@pytest.mark.parametrize(
    ("size", "pen", "corner"), [(30, 1, (2, 2)), (330, 1, (30, 30)), (300, 40, (40, 40))]
)
@pytest.mark.parametrize("label", "0347")
def test_one_glyph_of_any_size_pen_and_polarity(label, size, pen, corner):
    ink = drawn(label, size, pen, corner, 400)
    assert wb.read_page(ink).lines == wb.read_page(255 - ink).lines == [label]


def test_tightly_cropped_glyphs(mnist):
    crops = [cv2.resize(s, None, fx=6, fy=6) for s in mnist.samples[60000:60030]]
    crops = [
        c[y - 2 : y + h + 2, x - 2 : x + w + 2]
        for c in crops
        for x, y, w, h in [cv2.boundingRect(c)]
    ]
    read = [text_of(wb.read_page(255 - crop)) for crop in crops if crop.size]
    assert len(read) > 25
    assert sum(a == b for a, b in zip(read, mnist.texts[60000:])) >= len(read) - 2


def test_detached_parts_make_one_glyph():
    divide = cv2.line(np.zeros((200, 200), np.uint8), (40, 100), (160, 100), 255, 12)
    for y in (60, 140):
        cv2.circle(divide, (100, y), 11, 255, -1)
    five = cv2.polylines(
        np.zeros((200, 200), np.uint8),
        [np.array([(70, 40), (62, 90), (110, 90), (125, 130), (100, 160), (55, 150)])],
        False,
        255,
        8,
    )
    cv2.line(five, (88, 38), (140, 34), 255, 8)
    for ink in (divide, five):
        (glyph,) = wb.read_page(255 - ink).glyphs
        assert glyph.box == pytest.approx(cv2.boundingRect(ink), abs=3)
    assert glyph.text == "5"


@pytest.mark.parametrize("noise", [0, 4, 14])
@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (700, 900)])
def test_blank_paper_has_no_glyphs(noise, shape):
    paper = np.random.default_rng(0).normal(np.linspace(150, 220, shape[1]), noise, shape)
    assert wb.read_page(paper.clip(0, 255).astype(np.uint8)).glyphs == []


def test_confidence_is_calibrated_and_low_for_blots_and_letters(mnist):
    reader = wb.page_reader()
    texts, confidence = map(np.array, zip(*reader.score(mnist.samples[60000:62000])))
    right = texts == mnist.texts[60000:62000]
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.05)
    assert right[confidence > 0.9].mean() > 0.99
    blot = cv2.ellipse(np.zeros((60, 60), np.uint8), (30, 30), (25, 17), 30, 0, 360, 255, -1)
    letters = [
        cv2.putText(np.zeros((90, 90), np.uint8), c, (9, 70), 2, 2.2, 255, 4) for c in "KMWXEA"
    ]
    assert max(sure for _, sure in reader.score([blot, *letters])) < 0.5


def test_train_reads_by_the_users_own_references(tmp_path):
    wb.save_dataset(
        ([drawn(label, pen=pen) for label in "07" for pen in (6, 12)], ["o", "o", "៧", "៧"]),
        tmp_path / "own",
    )
    cv2.imwrite(str(tmp_path / "page.png"), 255 - np.hstack([drawn("7"), drawn("0")]))
    done = run_cli("read", tmp_path / "page.png", "--train", tmp_path / "own")
    assert done.stdout.replace(" ", "") == "៧o\n"


@pytest.mark.parametrize(("folder", "least"), [("pages", 0.95), ("singles", 1), ("grids", 0.9)])
def test_public_scans(public, folder, least):
    scores = []
    for name, entry in json.loads((public / "scans" / folder / "truth.json").read_text()).items():
        truth, got = (
            "".join(entry["lines"]),
            text_of(wb.read_page(public / "scans" / folder / name)),
        )
        if entry["match"] == "any-order":
            truth, got = sorted(truth), sorted(got)
        scores.append(1 - edit_distance(truth, got, entry["match"] == "within") / len(truth))
    assert np.mean(scores) >= least


def test_the_kannada_forms_cells(public):
    glyphs = wb.read_page(public / "scans/kannada-form.png").glyphs
    centres = np.array([(g.box[1] + g.box[3] / 2, g.box[0] + g.box[2] / 2) for g in glyphs])
    cells = np.array([glyph.cell for glyph in glyphs])
    lattice = np.c_[centres, np.ones(len(cells))]
    nearest = np.rint(lattice @ np.linalg.lstsq(lattice, cells)[0])
    assert cells.max(0).tolist() == [39, 31]
    assert len({tuple(cell) for cell in cells[(nearest == cells).all(1)]}) >= 1270


def test_a_tiny_set_is_unsure_of_what_it_has_never_seen(mnist):
    reader = wb.page_reader(
        train=([drawn(label, pen=pen) for label in "07" for pen in (6, 12)], list("0077"))
    )
    strangers = mnist.samples[:300][np.isin(mnist.labels[:300], (2, 3, 4, 5, 8))]
    assert max(sure for _, sure in reader.score(strangers)) < 0.8
    assert reader.score([drawn("7", pen=9)])[0][1] > 0.8
