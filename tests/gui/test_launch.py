import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from PIL import ImageGrab

import workbench as wb
from tests.helpers import run_cli
from workbench.io.projects.autosaves import autosave_folder
from workbench.testing import example_dataset

linux = pytest.mark.skipif(sys.platform != "linux", reason="X11 only")


def bare_environment(**extra):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return {key: value for key, value in os.environ.items() if key not in hidden} | extra


@linux
def test_without_a_display_it_says_what_to_do():
    done = run_cli(env=bare_environment())
    assert (done.returncode, "no display" in done.stderr) == (1, True)


@linux
def test_when_qt_cannot_start_it_names_the_packages():
    done = run_cli(env=bare_environment(QT_QPA_PLATFORM="xcb"))
    assert (done.returncode, "apt-get install" in done.stderr) == (1, True)


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="Xvfb is not installed")
def test_the_real_window_draws_an_alignment_under_xvfb():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        display = f":{server.stdout.readline().strip()}"
        app = subprocess.Popen(
            [sys.executable, "-m", "workbench"],
            env=bare_environment(DISPLAY=display),
            stderr=subprocess.PIPE,
            text=True,
        )
        try:
            deadline, cheapest_cell = time.monotonic() + 180, (68, 1, 84)
            while cheapest_cell not in {
                c for _, c in ImageGrab.grab(xdisplay=display).getcolors(1 << 21)
            }:
                assert app.poll() is None, app.stderr.read()
                assert time.monotonic() < deadline
                time.sleep(0.5)
            app.send_signal(signal.SIGINT)
            errors = app.communicate(timeout=60)[1]
            assert (app.returncode, "Traceback" in errors) == (0, False), errors
        finally:
            app.kill()
            server.terminate()


def launched(script, *arguments):
    """The real launch, with `script` run on a timer once the window exists."""
    code = (
        "import sys\n"
        "from PySide6.QtCore import QTimer\n"
        "from workbench.gui import launch\n"
        "app = launch.application()\n"
        "def tick():\n"
        "    (window,) = [w for w in app.topLevelWidgets() if hasattr(w, 'session')]\n"
        f"    {script}\n"
        "timer = QTimer(interval=0 if len(sys.argv) == 1 else 50, timeout=tick)\n"
        "timer.start()\n"
        "sys.exit(launch.run_window(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_quitting_during_the_launch_is_silent():
    with launched("window.close()") as app:
        errors = app.communicate(timeout=120)[1]
    assert (app.returncode, "Error" in errors) == (0, False), errors


@linux
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_autosaves(tmp_path, name):
    wb.save_dataset(example_dataset(), tmp_path / "d.npz")
    edit = (
        "if len(window.session.bench.dataset): "
        "window.session.labelling.relabel({0: 'mine'}); print(flush=True); timer.stop()"
    )
    with launched(edit, tmp_path / "d.npz") as app:
        app.stdout.readline()
        app.send_signal(getattr(signal, name))
        errors = app.communicate(timeout=120)[1]
    assert (app.returncode, "Error" in errors) == (0, False), errors
    (autosave,) = autosave_folder().glob("*.gwb")
    assert wb.load_dataset(autosave).label(0) == "mine"
