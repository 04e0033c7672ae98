import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from PIL import ImageGrab

from tests.helpers import run_cli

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
