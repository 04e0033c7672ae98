"""The manual's examples run as written, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import manual_blocks, run_cli

ROOT = Path(__file__).parents[1]
# Stands in for the user, who looks at the window and closes it.
CLOSE_WHEN_DRAWN = """
from PySide6.QtCore import QTimer
from workbench.gui.launch import application
app = application()
def close():
    for window in app.topLevelWidgets():
        if window.isVisible() and hasattr(window, "session") and not window.session.jobs.active:
            print("drawn" if window.session.selection.pages else "blank")
            window.close()
timer = QTimer(interval=50, timeout=close)
timer.start()
"""


@pytest.mark.parametrize(
    "code",
    [code for code in manual_blocks("python") if not code.startswith("# file")],
    ids=lambda code: code.split()[-1][:30],
)
def test_python_examples(code, tmp_path):
    prelude = CLOSE_WHEN_DRAWN if "wb.show" in code else ""
    output = subprocess.check_output(
        [sys.executable, "-c", prelude + code], cwd=tmp_path, text=True, timeout=200
    )
    assert output.count("drawn") == code.count("wb.show")


@pytest.mark.parametrize(
    "line",
    [
        line
        for code in manual_blocks("sh")
        for line in code.splitlines()
        if line.startswith("workbench ")
    ],
)
def test_command_examples(line, tmp_path):
    done = run_cli(*shlex.split(line, comments=True)[1:], cwd=tmp_path)
    assert (done.returncode, bool(done.stdout)) == (0, True), done.stderr


def test_links():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / target).exists(), target
            assert (
                not anchor
                or f"# {anchor.replace('-', ' ')}\n" in (page.parent / target).read_text().lower()
            ), anchor
