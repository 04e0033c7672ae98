import numpy as np
import pytest
from scipy.spatial.distance import cdist

from workbench.algorithms.nearest import Eligible, ProjectedIndex, search
from workbench.algorithms.sampling import stratified_folds


@pytest.mark.parametrize("seed", range(4))
def test_both_searches_find_the_exact_eligible_nearest(seed):
    rng = np.random.default_rng(seed)
    references, queries = (rng.normal(size=(n, 70)).cumsum(1).astype(np.float32) for n in (500, 37))
    eligible = Eligible(
        rng.integers(0, 4, 500), rng.random((37, 4)) < 0.7, rng.integers(-1, 500, 37)
    )
    distances = cdist(queries, references)
    barred = ~eligible.allowed[:, eligible.labels] | (np.arange(500) == eligible.itself[:, None])
    expected = np.sort(np.where(barred, np.inf, distances))[:, :5]
    index = ProjectedIndex.build(references.__getitem__, 500, 6)
    for found in (
        search(lambda members: distances[:, members[0]].copy(), eligible, 5, tile=64),
        index.nearest(queries, eligible, 5, references),
    ):
        np.testing.assert_allclose(found.distances, expected, rtol=1e-4)
        reached = np.take_along_axis(distances, found.indices, 1)
        np.testing.assert_allclose(
            np.where(found.indices < 0, np.inf, reached), expected, rtol=1e-4
        )


def test_folds_keep_groups_whole_and_spread_classes():
    groups = np.arange(600) // 6
    folds = stratified_folds(groups % 4, groups, 5, 0)
    assert (np.ptp(folds.reshape(100, 6), axis=1) == 0).all()
    assert (np.bincount(folds * 4 + groups % 4) == 30).all()
