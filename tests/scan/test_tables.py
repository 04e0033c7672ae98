import csv

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage.filters import gaussian
from skimage.transform import ProjectiveTransform, warp

import workbench as wb
from tests.helpers import run_cli, sheets_of, typeset

CELLS = [["12.5", "-3.75", "1,204"], ["007", "", "46.2"], ["", "", ""], ["3/4", "+9", "250.00"]]


def tables(pixels):
    return [table.cells for table in wb.read_page(pixels).tables]


def photographed(page, seed):
    """Tilted, curled, blurred, dim and noisy."""
    rng = np.random.default_rng(seed)
    page = np.pad(page, 60, constant_values=255)
    tall, wide = page.shape
    turn = rng.uniform(-0.08, 0.08)
    tilt = rng.uniform(-1.5e-4, 1.5e-4, 2)
    view = ProjectiveTransform(np.array([[1, -turn, 0], [turn, 1, 0], [*tilt, 1]]))
    middle = np.array([wide, tall]) / 2

    def source(points):
        flat = view(points - middle) + middle
        flat[:, 1] += 10 * np.sin(flat[:, 0] / wide * np.pi)
        return flat

    photo = 70 + 110 * gaussian(warp(page, source, cval=1), 1.3) + rng.normal(0, 3, page.shape)
    return photo.astype(np.uint8)


def test_a_ruled_table_keeps_its_empty_cells_under_perspective_curl_and_blur():
    photos = [photographed(typeset(CELLS, 36, ruled=True), seed) for seed in range(6)]
    read = np.array([cells for photo in photos for cells in tables(photo)])
    assert np.char.str_len(read).tolist() == [np.char.str_len(CELLS).tolist()] * 6
    assert np.mean(read == CELLS) > 0.95


def test_several_tables_on_a_page_with_text_between():
    second = [["1", "2"], ["3", "4"]]
    parts = [
        typeset(CELLS, width=700, ruled=True),
        typeset([["2024"]], width=700),
        typeset(second, width=700, ruled=True),
    ]
    page = wb.read_page(np.vstack(parts))
    assert [table.cells for table in page.tables] == [CELLS, second]
    assert page.lines[-3:] == ["2024", "1 2", "3 4"]


def test_a_table_without_its_outer_walls():
    rows = [["12", "34", "56"], ["78", "90", "21"], ["43", "65", "87"]]
    assert tables(typeset(rows, 32, ruled=True)[38:-38, 38:-38]) == [rows]


def test_plain_columns_are_a_table_and_running_text_is_none():
    rows = [row for row in CELLS if any(row)]
    assert tables(photographed(typeset(rows, 36), 0)) == [rows]
    assert tables(typeset([["12 345 6 78"], ["9 10 1112 13"], ["14 15 16 1718"]])) == []


def test_squared_paper_that_the_writing_ignores_is_no_table():
    page = Image.fromarray(typeset([["2048"], ["7356"]], 60))
    for at in range(5, 400, 27):
        ImageDraw.Draw(page).line((at, 0, at, 400), 170)
        ImageDraw.Draw(page).line((0, at, 400, at), 170)
    read = wb.read_page(np.array(page))
    assert (read.lines, read.tables) == (["2048", "7356"], [])


@pytest.fixture
def scan(tmp_path):
    Image.fromarray(typeset(CELLS, ruled=True)).save(tmp_path / "=table.png")
    return tmp_path / "=table.png"


def test_a_workbook_holds_text_as_text(scan, tmp_path):
    assert run_cli("read", scan, "--out", tmp_path / "out.xlsx").returncode == 0
    sheets = sheets_of(tmp_path / "out.xlsx")
    assert sheets["Table 1"] == CELLS
    assert sheets["Text"][1][:5] == [str(scan), 1, 1, "Table 1", "12.5 -3.75 1,204"]


def test_a_csv_file_of_one_page_is_its_table_and_of_several_says_where_from(scan, tmp_path):
    def written(*scans):
        done = run_cli("read", *scans, "--out", "out.csv", cwd=tmp_path)
        return done.returncode, list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))

    assert written(scan) == (0, CELLS)
    Image.fromarray(typeset([["42"]])).save(tmp_path / "line.png")
    status, rows = written(scan.name, "missing.png", "line.png")
    assert status == 1
    assert rows[0][:5] == ["file", "page", "table", "row", "column 1"]
    assert rows[1] == ["'=table.png", "1", "1", "1", *CELLS[0]]
    assert rows[-1] == ["line.png", "1", "", "1", "42", "", ""]
