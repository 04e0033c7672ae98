import csv
import json
import shlex
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu, QWidget

import workbench as wb
from tests.driving import (
    CONTROL,
    answer_file_dialog,
    choose,
    click,
    figure,
    press,
    save_as,
    settle,
    shown,
    trigger,
    type_into,
)
from tests.helpers import run_cli
from workbench.figures.numbers import save_numbers
from workbench.gui.rendering import rendered
from workbench.testing import example_dataset


def pick_from_menu(window, view, text):
    target = view.viewport()
    centre = target.rect().center()
    QApplication.sendEvent(
        target,
        QContextMenuEvent(QContextMenuEvent.Reason.Mouse, centre, target.mapToGlobal(centre)),
    )
    menu = shown(window, QMenu)
    click(menu, menu.actionGeometry(next(a for a in menu.actions() if a.text() == text)).center())


def test_a_view_saves_with_real_text_on_white_even_from_the_dark_theme(window, tmp_path):
    window.use_scheme("Dark")
    for suffix in ("svg", "pdf", "png"):
        pick_from_menu(window, figure(window.evidence, "Cost matrix"), "Save this view…")
        answer_file_dialog(window, tmp_path / f"view.{suffix}")
    window.use_scheme("System")
    assert {"reference point", "query point", "summed cost"} <= {
        t.text for t in ElementTree.parse(tmp_path / "view.svg").iterfind(".//{*}text")
    }
    assert (
        "query point"
        in pypdfium2.PdfDocument(tmp_path / "view.pdf")[0].get_textpage().get_text_range()
    )
    assert Image.open(tmp_path / "view.png").getpixel((0, 0))[:3] == (255, 255, 255)
    pick_from_menu(
        window, figure(window.evidence, "Cost matrix"), "Save the numbers of all these views…"
    )
    answer_file_dialog(window, tmp_path / "numbers.npz")
    costs = np.load(tmp_path / "numbers.npz")["Cost matrix and path: values"]
    assert costs[-1, -1] ** 0.5 == pytest.approx(
        window.session.selection.explanation.decision.cost[0], rel=1e-4
    )
    QApplication.clipboard().clear()
    window.inspect.evaluation.matrix.setFocus()
    press(window, Qt.Key.Key_C, CONTROL)
    assert QApplication.clipboard().image().width() > 500


def test_every_filled_view_exports(window, tmp_path):
    window.show_workspace("Scan")
    settle(window)
    pages = [
        view.for_export() for view in window.findChildren(QWidget) if hasattr(view, "for_export")
    ]
    filled = [page for page in pages if page.rows]
    assert len(filled) >= 18
    for page in filled:
        assert (
            ElementTree.fromstring(rendered(page, tmp_path / "x.svg")).find(".//{*}text")
            is not None
        )
        save_numbers(page, tmp_path / "x.csv")


def test_labels_stay_text_in_the_report_and_in_csv(window, tmp_path):
    data = example_dataset().relabelled(
        [0, 3, 6, 25, 26], ["=1+1"] * 3 + ["<script>x</script>", "=1+1"]
    )
    window.session.opener.use_dataset(data)
    settle(window)
    trigger(window, "Save a report")
    answer_file_dialog(window, tmp_path / "report")
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = (
        lambda tag, attributes: tags.append((tag, dict(attributes))),
        texts.append,
    )
    parser.feed((tmp_path / "report.html").read_text())
    assert {"<script>x</script>", "<b>ring", data.fingerprint, "Seed", "numba"} <= set(texts)
    assert "script" not in dict(tags)
    sources = [attributes["src"] for _, attributes in tags if "src" in attributes]
    assert len(sources) > len(window.session.evaluation.result.errors) > 2
    assert all(source.startswith("data:image/png") for source in sources)
    save_numbers(window.inspect.evaluation.matrix.for_export(), tmp_path / "matrix.csv")
    header, *rows = csv.reader((tmp_path / "matrix.csv").read_text().splitlines())
    assert "'=1+1" in header
    assert [
        [float(cell) for cell in row[1:]] for row in rows
    ] == window.session.evaluation.result.confusion.tolist()


@pytest.mark.parametrize("edited", [False, True])
def test_copied_command_and_python_repeat_the_run(empty_window, digits, tmp_path, edited):
    window = empty_window
    wb.save_dataset(digits.take(slice(0, 400)), tmp_path / "my digits.npz")
    window.session.opener.open([str(tmp_path / "my digits.npz")])
    settle(window)
    type_into(window.pipeline.sections["classifier"].form.editors["radius"], "3")
    choose(window.pipeline.sections["gate"].choice, "betti")
    window.session.bench.change({"normalise.deskew": False, "classifier.shortlist": None})
    window.session.bench.change_protocol(folds=3, seed=5, per_class=20)
    if edited:
        window.session.labelling.toggle_excluded([1, 2, 3])
        settle(window)
        save_as(window, tmp_path / "work.gwb")
    click(window.inspect.evaluation.run)
    settle(window)
    expected = window.session.evaluation.result.confusion.tolist()
    trigger(window, "Copy as command")
    assert (
        json.loads(run_cli(*shlex.split(QApplication.clipboard().text())[1:], "--json").stdout)[
            "confusion"
        ]
        == expected
    )
    trigger(window, "Copy as Python")
    exec(QApplication.clipboard().text(), names := {})
    assert names["result"].confusion.tolist() == expected


@pytest.mark.parametrize("header", ["ImageId,Label", "index;true;prediction"])
def test_imported_predictions_fill_the_matrix_and_the_gallery(window, digits, tmp_path, header):
    predictions = digits.texts[3000:].copy()
    predictions[[4, 9]] = "other"
    rows = [
        f"{k + 1},{p}" if "," in header else f"{k + 3000};x;{p}" for k, p in enumerate(predictions)
    ]
    (tmp_path / "p.csv").write_text("\r\n".join([header, *rows[::-1]]))
    trigger(window, "Import predictions")
    answer_file_dialog(window, tmp_path / "p.csv")
    assert sorted(window.inspect.evaluation.gallery.ids) == digits.ids[[3004, 3009]].tolist()
    assert "by p, imported" in window.inspect.evaluation.detail.text()


@pytest.mark.parametrize("a", ["a.png", "row.csv", "column.txt"])
def test_align_needs_no_display(tmp_path, mnist, a, monkeypatch):
    monkeypatch.delenv("QT_QPA_PLATFORM")
    monkeypatch.delenv("DISPLAY", raising=False)
    Image.fromarray(255 - mnist.samples[0]).save(tmp_path / "a.png")
    (tmp_path / "row.csv").write_text("0,0,0\n")
    (tmp_path / "column.txt").write_text("volts\n0\n0\n0\n")
    np.save(tmp_path / "b.npy", [1, 2, 3])
    done = run_cli(
        "align", a, "mnist#0" if a == "a.png" else "b.npy", "--out", "f.svg", cwd=tmp_path
    )
    assert done.stdout == ("Distance 0\n" if a == "a.png" else "Distance 3.742\n"), done.stderr
    assert "Cost matrix and path" in (tmp_path / "f.svg").read_text()
