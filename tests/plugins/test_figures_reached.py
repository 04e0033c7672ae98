"""The accuracies that the manual states."""

import pytest

import workbench as wb


@pytest.mark.parametrize(
    ("preset", "low", "high"),
    [
        ("contour-dtw", 0.99, 1),
        ("contour-dtw-classic", 0.77, 0.85),
        ("contour-euclidean", 0.7, 0.8),
    ],
)
@pytest.mark.slow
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


@pytest.mark.parametrize(
    ("preset", "source"),
    [("darkness", 0.2225), ("template-dot", 0.6311), ("template-cosine", 0.8215)],
)
@pytest.mark.slow
def test_template_relatives_match_their_source(mnist, preset, source):
    assert wb.evaluate(mnist, preset).accuracy == pytest.approx(source, abs=0.001)


@pytest.mark.parametrize(
    ("preset", "least"),
    [("multi-template", 0.9205), ("knn", 0.97), ("lda", 0.87), ("mlp", 0.945), ("tangent", 0.985)],
)
@pytest.mark.slow
def test_pixel_classifiers_on_mnist(mnist, preset, least):
    assert wb.evaluate(mnist, preset).accuracy >= least


@pytest.mark.parametrize("size", [None, 128])
@pytest.mark.slow
def test_lda_on_a_random_split_of_khmer(public, size):
    result = wb.evaluate(
        public / "khmer/dataset", "lda", groups="none", settings={"normalise.size": size}
    )
    assert (result.split, result.count, result.accuracy >= 0.99) == ("random", 1500, True)


@pytest.mark.slow
def test_elastic_on_mnist_and_print(mnist):
    assert wb.evaluate(mnist, "elastic").accuracy >= 0.994
    assert wb.evaluate("printed", "elastic").accuracy >= 0.985


@pytest.mark.slow
def test_elastic_on_usps(public):
    assert wb.evaluate(public / "usps", "elastic").accuracy >= 0.973
