import json
import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

import workbench as wb
from scripts.compose_pages import KINDS, compose
from tests.helpers import drawn, run_cli, typeset
from workbench.core.page import NO_INK, Mark, ScanSettings
from workbench.engine.pages.finding import Scan
from workbench.scan.finder import find
from workbench.scan.layout import ordered
from workbench.scan.sorts import SORTS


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
        assert [glyph.cell for glyph in page.glyphs] == list(np.ndindex(4, 8))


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


def read_alone(reader, inks):
    """Each as a page of its own."""
    return list(reader.read_scans(Scan(255 - np.pad(ink, 12)) for ink in inks))


def test_confidence_is_the_share_that_is_right(mnist):
    pages = read_alone(wb.page_reader(), mnist.samples[60000:60600])
    right = np.array([page.lines == [text] for page, text in zip(pages, mnist.texts[60000:])])
    confidence = np.array([min([w.confidence for w in page.words], default=0) for page in pages])
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.06)
    assert right[confidence > 0.9].mean() > 0.99


def test_a_blot_is_no_sure_digit():
    blot = cv2.ellipse(np.zeros((60, 60), np.uint8), (30, 30), (25, 17), 30, 0, 360, 255, -1)
    (page,) = read_alone(wb.page_reader(), [blot])
    assert not [word for word in page.words if word.text.isdigit() and word.confidence > 0.5]


def test_ink_that_no_glyph_accounts_for_lowers_the_confidence():
    (glyph,) = find(255 - drawn("7"), ScanSettings()).glyphs
    assert glyph.whole > 0.95
    assert replace(glyph, stray=0.6).whole < 0.2


NUMBERS = ["21.95", "-4.7", "1,250.00", "12/03/2024", "+0.08", "23:59:01", "2024-05-17", "3/4"]


@pytest.mark.parametrize("size", [18, 30, 70, 200])
def test_signs_and_points_in_a_font_that_the_finder_has_not_seen(size):
    page = wb.read_page(typeset([[number] for number in NUMBERS], size))
    assert page.lines == NUMBERS
    assert [word.text for word in page.words] == NUMBERS


def test_a_point_of_a_typewriter_parts_no_number():
    places = [0, 24, 57, 72, 96]
    sorts = [tuple(float(sort == ("digit" if c != "." else c)) for sort in SORTS) for c in "17.43"]
    boxes = [(x, 25, 5, 5) if x == 57 else (x, 0, 19, 30) for x in places]
    marks = [Mark(box, NO_INK, sorts=its) for box, its in zip(boxes, sorts)]
    assert {mark.word for mark in ordered(marks, [], 0)} == {0}


def test_letters_are_question_marks_among_digits_and_digits_among_letters():
    page = typeset([["Total 38"], ["sold 105 boxes"], ["B12"]], 40)
    assert wb.read_page(page).lines == ["????? 38", "???? 105 ?????", "?12"]
    letters = "Talstodbxe"
    pictures = [255 - typeset([[letter]], size) for letter in letters for size in (30, 44, 60)]
    own = wb.read_page(page, train=(pictures, np.repeat(list(letters), 3)))
    assert own.lines[:2] == ["Total ??", "sold ??? boxes"]


def test_mixed_sizes_on_one_page():
    parts = [
        typeset([[text]], size, width=900)
        for text, size in (("48", 330), ("7356", 60), ("209", 18))
    ]
    assert wb.read_page(np.vstack(parts)).lines == ["48", "7356", "209"]


@pytest.mark.slow
def test_a_glyph_on_the_seam_of_two_tiles_is_found_once():
    row = " ".join(["4827361950"] * 12)
    assert wb.read_page(typeset([[row]] * 30, 24, width=1900)).lines == [row] * 30


@pytest.mark.slow
def test_the_users_own_references_outweigh_bundled_ones(tmp_path):
    """This writer's 4 is everyone else's 7."""
    own = [drawn("7", size, pen) for size, pen in ((100, 6), (120, 8), (130, 12))]
    wb.save_dataset((own, ["4"] * 3), tmp_path / "own.npz")
    Image.fromarray(255 - np.hstack([drawn("7", 110, 9), drawn("0")])).save(tmp_path / "page.png")
    both = ("--train", "digits", "--train", tmp_path / "own.npz")
    assert run_cli("read", tmp_path / "page.png", *both).stdout.replace(" ", "") == "40\n"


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


@pytest.mark.slow
def test_the_kannada_forms_cells(public):
    page = wb.read_page(public / "scans/kannada-form.png")
    assert [table.lattice.shape for table in page.tables] == [(40, 32)]
    cells = [glyph.cell for glyph in page.glyphs]
    assert cells == list(np.ndindex(40, 32))


def test_the_nist_forms_fields_and_prose(public):
    lines = wb.read_page(public / "scans/nist-form.png").lines
    rows = [
        "0123456789 0123456789 0123456789",
        "16 899 0124 43744 403875",
        "821 7358 55925 116213 86",
        "4949 20044 625502 80 681",
        "79192 676687 49 213 3055",
        "803797 02 791 3678 03536",
    ]
    assert lines[3:15] == [row for row in rows for _ in range(2)]
    prose = lines[:3] + lines[-8:]
    assert re.findall(r"\d+", " ".join(prose)) == ["1992"]


@pytest.mark.slow
def test_cheque_amounts(public):
    done = run_cli("check", public / "scans/cheques/train/annotations.json", "--json")
    found = json.loads(done.stdout)
    assert found["right_pages"] >= 0.8 * found["pages"] == 0.8 * 540


def test_a_tiny_set_is_unsure_of_what_it_has_never_seen(mnist):
    reader = wb.page_reader(
        train=([drawn(label, pen=pen) for label in "07" for pen in (6, 12)], list("0077"))
    )
    strangers = mnist.samples[:300][np.isin(mnist.labels[:300], (2, 3, 4, 5, 8))]
    confidences = [word.confidence for page in read_alone(reader, strangers) for word in page.words]
    assert np.quantile(confidences, 0.98) < 0.6
    assert reader.read(255 - drawn("7", pen=9)).words[0].confidence > 0.8
