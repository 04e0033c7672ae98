"""The accuracies that the manual states."""

import pytest

import workbench as wb


@pytest.mark.parametrize(
    ("preset", "low", "high"),
    [
        ("contour-dtw", 0.988, 1),
        ("contour-dtw-classic", 0.77, 0.85),
        ("contour-euclidean", 0.7, 0.8),
    ],
)
def test_mnist(mnist, preset, low, high):
    assert low <= wb.evaluate(mnist, preset, limit=None if low > 0.9 else 2000).accuracy <= high


def test_template_matches_its_source_to_the_digit(mnist):
    result = wb.evaluate(mnist, "template")
    assert (result.accuracy, result.confusion[5, 3], result.confusion[4, 9]) == (0.8205, 119, 114)


@pytest.mark.parametrize(
    ("name", "error"), [("GunPoint", 0.0933), ("ArrowHead", 0.2971), ("ItalyPowerDemand", 0.0496)]
)
def test_published_ucr_errors(public, name, error):
    assert round(1 - wb.evaluate(public / "ucr" / name, "dtw").accuracy, 4) == error
