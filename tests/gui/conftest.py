import gc

import pytest

from tests.driving import settle
from workbench.gui.window import Window


@pytest.fixture
def empty_window(qtbot):
    gc.disable()  # as in the product, no worker may collect Qt objects
    window = Window()
    window.resize(1440, 900)
    window.reset_layout()
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield window
    window.session.close()
    window.hide()
    window.deleteLater()
    qtbot.wait(1)
    gc.collect()
    gc.enable()


@pytest.fixture
def window(empty_window, digits):
    empty_window.session.opener.use_dataset(digits)
    settle(empty_window)
    return empty_window
