import numpy as np
import pytest

from workbench.engine.pipelines.registry import registry
from workbench.plugin import Representation
from workbench.testing import check_plugin

LEARNING = [key for key, plugin in registry().plugins.items() if getattr(plugin, "learns", True)]


@pytest.mark.parametrize(
    "key", LEARNING, ids=" ".join
)  # test_own_models.py gives `network` a model
def test_every_plugin_conforms(key):
    check_plugin(registry().plugins[key])


def test_the_suite_catches_a_batch_that_differs():
    class Sloppy(Representation):
        """Sums rows alone, and columns in a batch."""

        name, makes = "sloppy", "vector"

        def encode(self, sample):
            return sample.sum(0)

        def encode_all(self, samples):
            return samples.sum(2).astype(np.float32)

    with pytest.raises(AssertionError, match="must agree"):
        check_plugin(Sloppy)
