import json
import os
import signal
import subprocess
import sys

import numpy as np
from PIL import Image

from tests.helpers import drawn, run_cli


def test_evaluate_prints_json():
    done = run_cli(
        "evaluate", "mnist", "--pipeline", "template", "--limit", 500, "--per-class", 50, "--json"
    )
    result = json.loads(done.stdout)
    assert (result["count"], result["split"], result["labels"]) == (
        500,
        "given",
        list("0123456789"),
    )
    assert result["accuracy"] == np.trace(result["confusion"]) / 500


def test_read_goes_on_past_a_bad_file(tmp_path):
    Image.fromarray(255 - drawn("7")).save(tmp_path / "៧ seven.PNG")
    Image.new("L", (50, 50), 255).save(tmp_path / "blank.png")
    (tmp_path / "bad.png").write_text("no")
    done = run_cli("read", "bad.png", "៧ seven.PNG", "blank.png", "--json", cwd=tmp_path)
    assert [page["lines"] for page in json.loads(done.stdout)] == [["7"], []]
    assert (done.returncode, "bad.png" in done.stderr) == (1, True)


def test_bad_input_gets_one_line():
    done = run_cli("evaluate", "mnist", "--set", "classifier.radius=-3")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("workbench: classifier.radius")
    assert done.stderr.count("\n") == 1


def test_plugins_lists_parameters():
    assert "classifier.radius=none" in run_cli("plugins").stdout


def test_ctrl_c_stops_cleanly():
    command = [
        sys.executable,
        "-m",
        "workbench",
        "evaluate",
        "mnist",
        "--set",
        "classifier.shortlist=none",
    ]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline()
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, output, "Traceback" in errors) == (130, "", False)


def test_help_and_import_load_nothing_heavy():
    code = "import sys, workbench.cli; print({'numpy', 'PySide6', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_input_is_never_overwritten(tmp_path):
    (tmp_path / "s.csv").write_text(text := "label,a,b,c\nx,1,2,3\ny,3,2,1\n")
    for words in (
        ["predict", "s.csv", "--train", "s.csv", "--out"],
        ["evaluate", "s.csv", "--report"],
        ["convert", "s.csv"],
    ):
        assert run_cli(*words, "./s.csv", cwd=tmp_path).returncode == 1
    assert (tmp_path / "s.csv").read_text() == text


def test_a_console_that_lacks_some_letters_still_gets_the_output():
    done = run_cli("plugins", env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="cp1252")
    assert (done.returncode, "classifier.radius" in done.stdout) == (0, True)


def test_a_file_past_a_limit_is_refused_before_the_model_is_loaded(tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 40000 40000 255 ")
    done = run_cli("read", "huge.pgm", "--train", "no such set", cwd=tmp_path)
    assert done.stderr == "workbench: huge.pgm: it is past the limit of 150,000,000 pixels\n"


def test_a_read_only_install_keeps_its_kernels_in_the_cache_by_their_source(tmp_path):
    (tmp_path / "__pycache__").write_text("")  # not even root can make a folder here
    kernel = "from workbench.algorithms.jit import kernel\n@kernel\ndef f():\n    return {}\n"
    environment = os.environ | {"WORKBENCH_CACHE": str(tmp_path / "cache"), "HOME": "/dev/null"}
    environment.pop("NUMBA_CACHE_DIR", None)
    for answer in ("1", "2"):
        (tmp_path / "installed.py").write_text(kernel.format(answer))
        command = [sys.executable, "-c", "import installed; print(installed.f())"]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        assert output.strip() == answer
    assert len(list((tmp_path / "cache" / "kernels").glob("*/*/*.nbi"))) == 2
