import pytest


@pytest.fixture(scope="session")
def few(mnist):
    return mnist.take(slice(0, 12))


@pytest.fixture(scope="session")
def sixty(mnist):
    return mnist.take(slice(0, 60))
