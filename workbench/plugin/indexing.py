"""The index of sketches from which shortlists are drawn. It does not depend on any label."""

from collections.abc import Callable

import numpy as np

from workbench.algorithms.nearest import ProjectedIndex, principal_axes
from workbench.algorithms.parallel import chunks, parallel_map
from workbench.core.fingerprints import digest
from workbench.core.plugin import Arrays, Features, Pool

_TYPICAL = 6000  # samples from which the principal axes are estimated
_PROBES = 16
_SKETCHED_AT_ONCE = 1250


def sketch_index(
    pool: Pool, name: str, sketch: Callable[[Features], np.ndarray], dimensions: int
) -> ProjectedIndex:
    """`name` tells this sketch from others. After an edit, only new samples are sketched."""
    # A few real sketches show any change that the name leaves out.
    name = digest(name, dimensions, sketch(pool.typical(_PROBES)))

    def learn() -> Arrays:
        mean, axes = principal_axes(sketch(pool.typical(_TYPICAL)), dimensions)
        return {"mean": mean, "axes": axes}

    def build() -> ProjectedIndex:
        from threadpoolctl import threadpool_limits

        basis = pool.learnt(name, learn)

        def project(features: Features) -> np.ndarray:
            rows = parallel_map(
                lambda part: (sketch(features[part]) - basis["mean"]) @ basis["axes"],
                chunks(len(features), _SKETCHED_AT_ONCE),
                "Indexing the references",
            )
            return np.concatenate(rows, dtype=np.float32)

        with threadpool_limits(1, "blas"):  # the chunks already fill the cores
            projected = pool.mapped(digest(name, *basis.values()), project)
        return ProjectedIndex.arranged(basis["mean"], basis["axes"], projected)

    return pool.remembered(name, build)
