"""How a network expects its pixels, and what its outputs stand for. Both are found by trying."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.plugin import WorkbenchError, report
from workbench.plugin.networks import Network

BYTES = "0 to 255"
IMAGENET = "imagenet"
SCALES = {  # what is taken off a pixel of 0 to 1, and what it is then divided by
    "0 to 1": (0, 1),
    "mnist": (0.1307, 0.3081),
    "-1 to 1": (0.5, 0.5),
    BYTES: (0, 1 / 255),
    IMAGENET: ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
}
INKS = ("light", "dark")
_FIRST_TRIAL = 60  # references that every way is tried on
_SMOOTHING = 1e-3  # so that a scale which saturates every answer does not look the surest
_TEMPERATURES = 2 ** np.arange(-4, 6, 0.5)
_NEAR_TIE = 1.05  # times the least loss
_MOST_UNUSED = 10  # outputs for each class that the set has
_SUM_TOLERANCE = 0.01
_LEAST_CHANCE = 1e-45


class Feeding(NamedTuple):
    scale: str
    ink: str

    def scaled(self, ink: np.ndarray) -> np.ndarray:
        """The numbers that the network is given for uint8 ink."""
        pixels = (ink if self.ink == "light" else 255 - ink).astype(np.float32)
        if self.scale == BYTES:
            return pixels
        offset, divisor = (np.array(value, np.float32) for value in SCALES[self.scale])
        return (pixels / 255 - offset) / divisor


class Trial(NamedTuple):
    feeding: Feeding
    order: str  # the name of an order of the outputs
    tried: int
    errors: int
    loss: float  # the cross-entropy
    tempered_loss: float  # the same, at the temperature that makes it least


def feedings_of(network: Network, scale: str, ink: str) -> list[Feeding]:
    """Those that are left to try. The most usual comes first, and so wins a tie."""
    scales = [name for name in SCALES if name != IMAGENET or network.channels == 3]
    if network.takes_whole_numbers:
        scales = [BYTES]
    if scale not in ("auto", *scales):
        raise WorkbenchError(f"this model cannot take the scale {scale}; try {', '.join(scales)}")
    every = [Feeding(name, shade) for shade in INKS for name in scales]
    return [one for one in every if scale in ("auto", one.scale) and ink in ("auto", one.ink)]


def orders_of(count: int, classes: Sequence[str], named: Sequence[str]) -> dict[str, list[str]]:
    """The class of each of `count` outputs, in each order that they may have."""
    if named:
        if len(named) != count or len(set(named)) != count:
            raise WorkbenchError(f"it has {count} outputs, so it takes {count} distinct classes")
        return {"the given": list(named)}
    numbers = [str(number) for number in range(count)]
    orders = {}
    if set(classes) <= set(numbers) and count <= _MOST_UNUSED * len(classes):
        orders["natural"] = numbers
    elif len(classes) == count:
        orders["natural"] = list(classes)
    if len(classes) == count and sorted(classes) != orders["natural"]:
        orders["text"] = sorted(classes)
    if not orders:
        raise WorkbenchError(
            f"it has {count:,} outputs, but the set has {len(classes):,} classes. "
            "List the outputs' classes in classifier.classes, parted by commas"
        )
    return orders


def logits_of(outputs: np.ndarray, is_one_chance: bool) -> np.ndarray:
    """A row of probabilities becomes its logarithms. A lone output speaks for the second class."""
    values = outputs.astype(np.float64)
    if values.shape[1] == 1:
        if not is_one_chance:
            return np.hstack([np.zeros_like(values), values])
        values = np.hstack([1 - values, values])
    are_chances = (values.min(1) >= 0) & (np.abs(values.sum(1) - 1) < _SUM_TOLERANCE)
    return np.where(are_chances[:, None], np.log(values.clip(_LEAST_CHANCE)), values)


def ranked_trials(
    network: Network,
    pictures: np.ndarray,
    truths: np.ndarray,
    feedings: Sequence[Feeding],
    orders: dict[str, list[str]],
    is_one_chance: bool,
) -> list[Trial]:
    """The best first. A few pictures rule out what is plainly wrong, and all settle the rest.

    Among those that read about equally well, the one whose probabilities fit best is taken. That
    is judged first at the best temperature. Otherwise too large a scale would win on the pictures
    that the model was trained on, merely by making it surer.
    """

    def tried(some: Sequence[Feeding], count: int) -> list[Trial]:
        trials = []
        for done, feeding in enumerate(some):
            report("Finding the model's pixel scale", done, len(some))
            logits = logits_of(network.outputs(pictures[:count], feeding.scaled), is_one_chance)
            for order, names in orders.items():
                is_true = np.array(names) == truths[:count, None]
                trials.append(Trial(feeding, order, *_judged(logits, is_true)))
        return trials

    first = tried(feedings, _FIRST_TRIAL)
    left = list(dict.fromkeys(trial.feeding for trial in _about_the_best(first, 3)))
    second = tried(left, len(pictures))
    rivals = _about_the_best(second, 2)
    least = min(trial.tempered_loss for trial in rivals)
    rivals = [trial for trial in rivals if trial.tempered_loss <= _NEAR_TIE * least]
    best = min(rivals, key=lambda trial: trial.loss)
    others = [trial for trial in second if trial is not best]
    others += [trial for trial in first if trial.feeding not in left]
    return [best, *sorted(others, key=lambda trial: trial.errors / trial.tried)]


def _judged(logits: np.ndarray, is_true: np.ndarray) -> tuple[int, int, float, float]:
    """The figures of a `Trial`."""
    shifted = np.nan_to_num(logits - logits.max(1, keepdims=True), nan=0, neginf=-1e9)
    wanted = (1 - _SMOOTHING) * is_true + _SMOOTHING / is_true.shape[1]
    behind = -(wanted * shifted).sum(1).mean()

    def loss_at(temperature: float) -> float:
        return float(behind / temperature + np.log(np.exp(shifted / temperature).sum(1)).mean())

    right = int(is_true[np.arange(len(shifted)), shifted.argmax(1)].sum())
    return len(shifted), len(shifted) - right, loss_at(1), min(map(loss_at, _TEMPERATURES))


def _about_the_best(trials: list[Trial], deviations: float) -> list[Trial]:
    fewest = min(trial.errors for trial in trials)
    spread = np.sqrt(1 + fewest * (1 - fewest / trials[0].tried))
    return [trial for trial in trials if trial.errors <= fewest + deviations * spread]
