import os
from pathlib import Path

import pytest

import workbench as wb

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.getbasetemp()
        if os.environ.get("PYTEST_XDIST_WORKER"):  # the processes of one run share their cache
            folder = folder.parent
        patch.setenv("WORKBENCH_CACHE", str(folder / "cache"))
        yield


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(scope="session")
def public():
    if not os.environ.get("WORKBENCH_PUBLIC_DATA"):
        pytest.skip("WORKBENCH_PUBLIC_DATA does not name the folder of public data")
    return Path(os.environ["WORKBENCH_PUBLIC_DATA"])


@pytest.fixture(scope="session")
def mnist():
    return wb.load_dataset("mnist")


@pytest.fixture(scope="session")
def digits(mnist):
    """3,000 references and 600 test digits."""
    return mnist.take(slice(57_000, 60_600))  # so their ids are not their positions
