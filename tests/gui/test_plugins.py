import json
import os

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTreeWidget

from tests.driving import choose, figure, press, settle, shown, trigger, type_into
from tests.helpers import manual_blocks, run_cli
from workbench.engine.pipelines.registry import plugin_folder, registry, reload_plugins
from workbench.testing import check_plugin


@pytest.fixture
def installed():
    plugin_folder().mkdir()
    for code in (code for code in manual_blocks("python") if code.startswith("# file")):
        (plugin_folder() / code.split()[2]).write_text(code)
    (plugin_folder() / "broken.py").write_text("import sys\nsys.exit('no good')")
    yield plugin_folder()
    for path in plugin_folder().iterdir():
        path.unlink()
    reload_plugins()


def test_the_manuals_plugins_get_their_forms_and_views(window, installed):
    trigger(window, "Reload plugins")
    settle(window)
    assert "broken.py failed to load: SystemExit: no good" in window.banner.message.text()
    check_plugin(registry().find("representation", "profile"))
    check_plugin(registry().find("classifier", "median"))
    sections = window.pipeline.sections
    choose(sections["representation"].choice, "profile")
    settle(window)
    assert list(sections["representation"].form.editors) == ["level"]
    assert figure(window.evidence, "Outlines").isVisible()
    choose(sections["representation"].choice, "pixels")
    choose(sections["classifier"].choice, "median")
    settle(window)
    before = window.evidence.readout.text()
    type_into(sections["classifier"].form.editors["quantile"], "0.9")
    settle(window)
    assert window.evidence.readout.text() != before
    (installed / "median.py").write_text(
        (installed / "median.py").read_text().replace("the median", "edited")
    )
    trigger(window, "Reload plugins")
    settle(window)
    assert figure(window.evidence, "m: edited").isVisible()
    (installed / "median.py").unlink()
    trigger(window, "Reload plugins")
    settle(window)
    assert window.pipeline.preset.currentText() == "contour-dtw (unavailable)"
    assert window.session.bench.spec.classifier["plugin"] == "median"


def test_an_entry_point_is_found_and_the_working_folder_is_not(installed, tmp_path):
    site = tmp_path / "site"
    (site / "extra-1.dist-info").mkdir(parents=True)
    (site / "extra-1.dist-info/METADATA").write_text("Name: extra\nVersion: 1\n")
    (site / "extra-1.dist-info/entry_points.txt").write_text(
        "[glyph_workbench.plugins]\nm = extra_median:Median\n"
    )
    (installed / "median.py").rename(site / "extra_median.py")
    (installed / "profile.py").rename(tmp_path / "my_profile.py")
    listing = json.loads(
        run_cli(
            "plugins", "--json", cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}
        ).stdout
    )
    assert {"median", "profile"} & {plugin["name"] for plugin in listing["plugins"]} == {"median"}
    assert list(listing["failures"]) == ["broken.py"]


def test_help_lists_the_shortcuts(window):
    press(window, Qt.Key.Key_F1)
    tree = shown(window, QDialog).findChild(QTreeWidget)
    (found,) = tree.findItems("Next error", Qt.MatchFlag.MatchRecursive, 1)
    assert found.text(0) == "N"
