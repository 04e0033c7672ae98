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
from workbench.core.page import ScanSettings
from workbench.core.project import Project, Run, ScanPage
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
        settings=ScanSettings(join=0.5),
        marks=(replace(first, label="៧"), second),
    )
    pipeline = wb.load_pipeline("knn", {"gate": "betti"})
    runs = (Run("1. knn", wb.evaluate(data, pipeline), "lineage"),)
    return Project(data, "lineage", pipeline.spec, Protocol(seed=3), (page,), runs, drawn("3"))


@pytest.mark.parametrize("stored", [False, True], ids=["just saved", "version 1"])
def test_a_project_opens_whole(tmp_path, stored):
    if not stored:
        save_project(example_project(), tmp_path / "p.gwb")
    project = load_project(FIXTURE if stored else tmp_path / "p.gwb")
    (page,), (run,) = project.pages, project.runs
    assert project.dataset.fingerprint == run.result.fingerprint
    assert (page.name, page.settings.join, from_png(page.png).shape) == ("<b>page", 0.5, (200, 400))
    assert [(mark.label, mark.reading, mark.ink.any()) for mark in page.marks] == [
        ("៧", "7", True),
        ("", "0", True),
    ]
    assert (run.result.accuracy, run.result.count, len(run.result.gate_table.rows)) == (1, 4, 3)
    assert (project.spec.gate, project.protocol.seed, project.drawing.shape) == (
        {"plugin": "betti"},
        3,
        (200, 200),
    )


def test_mnist_is_not_copied_into_a_project_but_its_edits_are(tmp_path, mnist):
    data = mnist.relabelled([5], ["x"]).joined(wb.Dataset.of([drawn("3")], ["3"]))
    save_project(replace(load_project(FIXTURE), dataset=data), tmp_path / "p.gwb")
    assert (tmp_path / "p.gwb").stat().st_size < 500_000
    assert load_project(tmp_path / "p.gwb").dataset.fingerprint == data.fingerprint


def test_a_newer_version_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "p.gwb", "w") as archive:
        archive.writestr("project.json", json.dumps({"version": 2}))
    with pytest.raises(wb.WorkbenchError, match="newer"):
        load_project(tmp_path / "p.gwb")


def test_damage_anywhere_gives_a_message_or_does_no_harm(tmp_path):
    whole, rng, refused = FIXTURE.read_bytes(), random.Random(0), 0
    for trial in range(150):
        at = rng.randrange(len(whole))
        damaged = whole[:at] + (
            b"" if trial % 5 == 0 else bytes([whole[at] ^ 255]) + whole[at + 1 :]
        )
        (tmp_path / "p.gwb").write_bytes(damaged)
        try:
            assert (
                load_project(tmp_path / "p.gwb").dataset.fingerprint
                == load_project(FIXTURE).dataset.fingerprint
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
save_project(replace(project, lineage="0"), path)
for _ in range(100):
    last, (reports, report) = int(load_project(path).lineage), os.pipe()
    if not (child := os.fork()):
        while True:
            last += 1
            save_project(replace(project, lineage=str(last)), path)
            os.write(report, b".")
    time.sleep(rng.uniform(0, 0.03))
    os.kill(child, 9), os.wait(), os.close(report)
    print(int(load_project(path).lineage) - last - len(os.read(reports, 9999)))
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
