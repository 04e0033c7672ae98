"""A model that was trained elsewhere. The references only show how it is to be fed."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from workbench.plugin import (
    Classifier,
    Evidence,
    FeatureKind,
    Model,
    Occlusion,
    Queries,
    Question,
    References,
    Scores,
    Table,
    WorkbenchError,
    parameter,
)
from workbench.plugin.networks import (
    FunctionNetwork,
    Network,
    files_of,
    fingerprint_of,
    onnx_network,
)
from workbench_plugins.classifiers.network.feeding import (
    feedings_of,
    logits_of,
    orders_of,
    ranked_trials,
)

_TRIED = 1000  # references
_PATCHES_ACROSS = 7  # side by side. They are laid twice as densely, so that they overlap.
_LUCKY = 2  # times what guessing would score
_POOR = 0.5


class OwnModel(Classifier):
    """Your own model: an ONNX file, or from Python a function from pictures to scores."""

    name = "network"
    takes: ClassVar[FeatureKind] = "image"
    learns: ClassVar[bool] = False

    model: Any = parameter("", "The path of an ONNX file; from Python, also a function.")
    scale: Literal["auto", "0 to 1", "0 to 255", "-1 to 1", "mnist", "imagenet"] = parameter(
        "auto", "The range of its pixels, or the set whose mean and deviation standardise them."
    )
    ink: Literal["auto", "light", "dark"] = parameter(
        "auto", "Whether it takes light ink on dark paper, or dark on light."
    )
    classes: str = parameter(
        "", "The class of each of its outputs, parted by commas. Empty: the set's own."
    )
    checksum: str = parameter("", "The file's fingerprint. Empty: whatever the file now holds.")

    def files_read(self) -> Iterable[Path]:
        return files_of(Path(self.model)) if isinstance(self.model, str) and self.model else ()

    def fit(self, references: References) -> OwnModelFit:
        return OwnModelFit(self, self._network(), references)

    def _network(self) -> Network:
        if callable(self.model):
            return FunctionNetwork(self.model)
        if not (isinstance(self.model, str) and self.model):
            raise WorkbenchError("it has no model; choose Pipeline → Use an ONNX model")
        if self.model.startswith("<"):  # how a project describes an object
            raise WorkbenchError("its model was a Python function, which a project does not hold")
        path = Path(self.model).expanduser()
        found = fingerprint_of(path)
        if self.checksum not in ("", found):
            raise WorkbenchError(f"{path} has changed since it was chosen; choose it again")
        return onnx_network(path, found)


class OwnModelFit(Model):
    """A network, with the scale, the ink and the order of outputs that suit it best."""

    def __init__(self, settings: OwnModel, network: Network, references: References) -> None:
        self.network = network
        self.classes = references.classes
        drawn = np.random.default_rng(0).permutation(len(references.labels))[:_TRIED]
        pictures = references.features[drawn]
        truths = np.array(self.classes)[references.labels[drawn]]
        feedings = feedings_of(network, settings.scale, settings.ink)
        outputs = network.outputs(pictures[:32], feedings[0].scaled)
        self._is_one_chance = bool(outputs.min() >= 0 and outputs.max() <= 1)
        named = [name.strip() for name in settings.classes.split(",") if name.strip()]
        if outputs.shape[1] == 1 and len(named or self.classes) > 2:
            raise WorkbenchError("it gives one number for a picture, not a score for each class")
        orders = orders_of(max(outputs.shape[1], 2), self.classes, named or network.names)
        self.trials = ranked_trials(
            network, pictures, truths, feedings, orders, self._is_one_chance
        )
        self.feeding = self.trials[0].feeding
        self.names = orders[self.trials[0].order]
        output_of = {name: output for output, name in enumerate(self.names)}
        self._outputs = np.array([output_of.get(label, -1) for label in self.classes])
        self.notes = [self._summary()]

    def _summary(self) -> str:
        best = self.trials[0]
        share = 1 - best.errors / best.tried
        order = f", and its outputs are in {best.order} order" if best.order == "text" else ""
        summary = (
            f"The model is given {best.feeding.ink} ink on the scale {best.feeding.scale}{order}. "
            f"So it reads {100 * share:.1f} % of {best.tried:,} references."
        )
        if share < max(_POOR, min(_LUCKY / len(self.names), 0.7)):
            return f"{summary} That is few: it may expect another framing, or other classes."
        return summary

    def _logits(self, pictures: np.ndarray) -> np.ndarray:
        """[picture, output]"""
        return logits_of(self.network.outputs(pictures, self.feeding.scaled), self._is_one_chance)

    def score(self, queries: Queries) -> Scores:
        """An answer that is no class of the set is an error, and is never replaced by the next."""
        logits = self._logits(queries.features)
        if np.isnan(logits).any() or not np.isfinite(logits.max(1)).all():
            raise WorkbenchError("The model's scores hold NaN or infinity")
        foreign = np.setdiff1d(logits.argmax(1), self._outputs)
        if len(foreign):
            raise WorkbenchError(f"The model reads {self.names[foreign[0]]}, no class of this set")
        chances = np.exp(logits - logits.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        competes = queries.allowed & (self._outputs >= 0)
        return Scores(
            np.where(competes, chances[:, self._outputs], np.nan),
            "probability",
            logits=np.where(competes, logits[:, self._outputs], -np.inf),
        )

    def embedded(self, features: np.ndarray) -> np.ndarray | None:
        return self.network.hidden(features, self.feeding.scaled)

    def explain(self, question: Question) -> Sequence[Evidence]:
        winner, rival = self._outputs[[question.winner, question.rival]]
        if rival in (winner, -1):
            return [self._table_of_trials()]
        picture = question.glyph.features
        patches = [patch for patch in _patches(picture.shape) if picture[patch].any()]
        covered = np.repeat(picture[None], len(patches) + 1, 0)
        for copy, patch in zip(covered[1:], patches):
            copy[patch] = 0
        logits = self._logits(covered)
        leads = logits[:, winner] - logits[:, rival]
        losses = np.zeros(picture.shape)
        counts = np.zeros(picture.shape)
        for patch, lead in zip(patches, leads[1:]):
            losses[patch] += leads[0] - lead
            counts[patch] += 1
        names = (self.names[winner], self.names[rival])
        occlusion = Occlusion(picture / 255, losses / counts.clip(1), float(leads[0]), *names)
        return [occlusion, self._table_of_trials()]

    def _table_of_trials(self) -> Table:
        rows = tuple(
            (*trial.feeding, trial.order, trial.tried, trial.errors, trial.loss)
            for trial in self.trials
        )
        columns = ("Scale", "Ink", "Order", "Tried", "Errors", "Log loss")
        caption = "Each way was tried on labelled references. The pipeline's form can set another."
        return Table(columns, rows, caption, (0,), title="Pixel scale")


def _patches(shape: tuple[int, ...]) -> list[tuple[slice, slice]]:
    step = max(1, max(shape) // (2 * _PATCHES_ACROSS))
    rows, columns = (
        [slice(max(start, 0), start + 2 * step) for start in range(-step, side, step)]
        for side in shape
    )
    return list(product(rows, columns))
