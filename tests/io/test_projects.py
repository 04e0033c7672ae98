import json
import os
import random
import signal
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from tests.helpers import drawn
from workbench.core.document import Document, Project, Run, ScanPage, View
from workbench.core.page import ScanSettings
from workbench.core.spec import Protocol
from workbench.io.pictures.decoding import from_png, to_png
from workbench.io.projects.archive import load_project, save_project
from workbench.testing import example_dataset

FIXTURE = Path(__file__).parents[1] / "fixtures" / "version-1.gwb"
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and setrlimit")


def example_project():
    scan, data = 255 - np.hstack([drawn("7"), drawn("0")]), example_dataset(per_class=4)
    first, second = wb.read_page(scan).glyphs
    page = ScanPage(
        "<b>page",
        to_png(scan),
        (400, 200),
        settings=ScanSettings(faintest=0.5),
        marks=(replace(first, label="៧"), second),
    )
    pipeline = wb.load_pipeline("knn", {"gate": "betti"})
    runs = (Run("1. knn", wb.evaluate(data, pipeline)),)
    return Project(
        Document(data, pipeline.spec, Protocol(seed=3), (page,), runs), View(drawing=drawn("3"))
    )


@pytest.mark.parametrize("stored", [None, "version-1.gwb", "version-2.gwb"])
def test_a_project_opens_whole(tmp_path, stored):
    if not stored:
        save_project(example_project(), tmp_path / "p.gwb")
    opened = load_project(FIXTURE.with_name(stored) if stored else tmp_path / "p.gwb")
    project = opened.document
    (page,), (run,) = project.pages, project.runs
    assert project.dataset.fingerprint == run.result.fingerprint
    assert (page.name, from_png(page.png).shape) == ("<b>page", (200, 400))
    assert page.settings == (ScanSettings() if stored else ScanSettings(faintest=0.5))
    assert [(mark.label, mark.reading, mark.ink.any()) for mark in page.marks] == [
        ("៧", "7", True),
        ("", "0", True),
    ]
    assert (run.result.accuracy, run.result.count, len(run.result.gate_table.rows)) == (1, 4, 3)
    assert (project.spec.gate, project.protocol.seed, opened.view.drawing.shape) == (
        {"plugin": "betti"},
        3,
        (200, 200),
    )


@pytest.mark.parametrize("saved_again", [False, True])
def test_version_1_keeps_its_edits_boxes_and_runs_of_other_data(tmp_path, saved_again):
    project = load_project(FIXTURE.with_name("version-1-edited.gwb"))
    if saved_again:
        save_project(project, tmp_path / "p.gwb")
        project = load_project(tmp_path / "p.gwb")
    document = project.document
    dataset = document.dataset
    assert dataset.texts[12:].tolist() == ["7", "O", "3"]
    assert np.flatnonzero(dataset.excluded).tolist() == [1, 14]
    marks = document.pages[0].marks
    assert [(m.sample, m.label) for m in marks] == [(12, ""), (13, ""), (14, ""), (None, "4")]
    assert "labelled 0 on form but O in the set" in dataset.notes[-1]
    known = [bool((dataset.positions_of(run.result.ids) >= 0).any()) for run in document.runs]
    assert known == [False, False, True, True]
    assert document.next_id > max(run.result.ids.max() for run in document.runs)
    current = [run.result.fingerprint == dataset.fingerprint for run in document.runs]
    assert (current, project.view.run) == ([False, False, False, True], 3)


def test_ids_and_any_columns_are_kept(tmp_path):
    data = example_dataset().with_column("pen/tip", ["soft", "<hard>"] * 18)
    data = data.with_column("age", np.arange(36)).take(np.arange(35, 0, -2))
    data = data.appended(wb.Dataset.of([drawn("3")], ["3"]))
    save_project(Project(replace(example_project().document, dataset=data)), tmp_path / "p.gwb")
    wb.save_dataset(data, tmp_path / "d.npz")
    assert wb.load_dataset(tmp_path / "p.gwb").ids.tolist() == [*range(35, 0, -2), 36]
    for name in ("p.gwb", "d.npz"):
        columns = wb.load_dataset(tmp_path / name).columns
        assert columns["pen/tip"].tolist() == ["<hard>"] * 18 + [""]
        np.testing.assert_array_equal(columns["age"], [*range(35, 0, -2), np.nan])


def test_mnist_is_not_copied_into_a_project_but_its_edits_are(tmp_path, mnist):
    data = mnist.relabelled([5], ["x"]).appended(wb.Dataset.of([drawn("3")], ["3"]))
    save_project(Project(replace(load_project(FIXTURE).document, dataset=data)), tmp_path / "p.gwb")
    assert (tmp_path / "p.gwb").stat().st_size < 500_000
    assert load_project(tmp_path / "p.gwb").document.dataset.fingerprint == data.fingerprint


def test_a_newer_version_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "p.gwb", "w") as archive:
        archive.writestr("project.json", json.dumps({"version": 4}))
    with pytest.raises(wb.WorkbenchError, match="newer"):
        load_project(tmp_path / "p.gwb")


@pytest.mark.parametrize("name", ["version-1.gwb", "version-2.gwb"])
def test_damage_anywhere_gives_a_message_or_does_no_harm(tmp_path, name):
    whole, rng, refused = FIXTURE.with_name(name).read_bytes(), random.Random(0), 0
    for trial in range(150):
        at = rng.randrange(len(whole))
        damaged = whole[:at] + (
            b"" if trial % 5 == 0 else bytes([whole[at] ^ 255]) + whole[at + 1 :]
        )
        (tmp_path / "p.gwb").write_bytes(damaged)
        try:
            assert (
                load_project(tmp_path / "p.gwb").document.dataset.fingerprint
                == load_project(FIXTURE).document.dataset.fingerprint
            )
        except wb.WorkbenchError as error:
            refused += "p.gwb" in str(error)
        assert (tmp_path / "p.gwb").read_bytes() == damaged
    assert refused > 100


@posix
def test_a_hundred_kills_during_saves_never_lose_the_last_one(tmp_path):
    code = """
import os, random, sys, time
from dataclasses import replace
from pathlib import Path
from workbench.io.projects.archive import load_project, save_project
project, path, rng = load_project(Path(sys.argv[1])), Path("p.gwb"), random.Random(0)
numbered = lambda page: replace(project, view=replace(project.view, page=page))
save_project(numbered(0), path)
for _ in range(100):
    last, (reports, report) = load_project(path).view.page, os.pipe()
    if not (child := os.fork()):
        while True:
            last += 1
            save_project(numbered(last), path)
            os.write(report, b".")
    time.sleep(rng.uniform(0, 0.03))
    os.kill(child, 9), os.wait(), os.close(report)
    print(load_project(path).view.page - last - len(os.read(reports, 9999)))
"""
    ahead = subprocess.check_output(
        [sys.executable, "-c", code, FIXTURE], cwd=tmp_path, text=True
    ).split()
    assert len(ahead) == 100
    assert set(ahead) <= {"0", "1"}
    assert any(name.endswith(".part") for name in os.listdir(tmp_path))  # kills did land mid-write


@posix
def test_a_full_disk_gives_a_message_and_keeps_the_old_file(tmp_path):
    import resource

    (tmp_path / "p.gwb").write_text("the old one")
    project, before = load_project(FIXTURE), resource.getrlimit(resource.RLIMIT_FSIZE)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, before[1]))
    try:
        with pytest.raises(wb.WorkbenchError, match=r"p\.gwb: File too large"):
            save_project(project, tmp_path / "p.gwb")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("p.gwb", "the old one")
    ]
