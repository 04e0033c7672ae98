"""What a run's scores are worth: rejection, calibration and the top few classes."""

import numpy as np

from workbench.core.result import Result
from workbench.core.statistics import effective_count, wilson_interval
from workbench.figures.confusion import percent
from workbench.figures.model import Dots, Figure, FigurePage, Lines, bounds_of, strokes, xy

NO_SCORES = "These predictions came without scores, so nothing tells how sure each one was."
_NO_PROBABILITIES = "Its scores are not probabilities, so there is no calibration to check."
_EDGES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99)


def rejection_page(result: Result) -> FigurePage:
    if result.sure_by is None:
        return FigurePage("Reject", [], NO_SCORES)
    rejected, accuracy = (100 * values for values in result.rejection_curve())
    points = xy(rejected, accuracy)

    def tip(x: float, _y: float) -> str:
        at = np.abs(rejected - x).argmin()
        return f"Rejecting {rejected[at]:.1f} % leaves {accuracy[at]:.2f} % right"

    figure = Figure(
        f"The least {result.sure_by} is rejected first",
        [Lines(points, "query", 2, name="accuracy")],
        bounds_of(points),
        "rejected, %",
        "accuracy of the rest, %",
        tip=tip,
    )
    return FigurePage("Reject", [[figure]])


def scores_page(result: Result) -> FigurePage:
    if result.sure_by is None:
        return FigurePage("Scores", [], NO_SCORES)
    if not result.has_probabilities:
        return FigurePage("Scores", [], f"{top_k_text(result)} {_NO_PROBABILITIES}".strip())
    return FigurePage("Scores", [[calibration_figure(result)]], top_k_text(result))


def top_k_text(result: Result) -> str:
    """Empty for answers that rank no other class."""
    tops = [f"top {k}: {percent(share, 2)}" for k, share in enumerate(result.top_k, 1)]
    return f"The true class is in the {', '.join(tops)}." if len(tops) > 1 else ""


def calibration_figure(result: Result) -> Figure:
    """The share that was right, against the probability that the model gave its answers."""
    scored = ~np.isnan(result.readings["score"])
    claims = result.readings["score"][scored]
    correct = result.correct[scored]
    units = result.tested_units[scored]
    places = np.searchsorted(_EDGES, claims, side="right")
    bins = [places == place for place in np.unique(places)]
    counts = np.array([members.sum() for members in bins])
    claimed = np.array([claims[members].mean() for members in bins])
    right = np.array([correct[members].mean() for members in bins])
    trials = [effective_count(correct[members], units[members]) for members in bins]
    low, high = 100 * np.array(list(map(wilson_interval, right, trials))).T
    gap = np.abs(claimed - right) @ counts / counts.sum()
    x = 100 * claimed

    def tip(pointer: float, _y: float) -> str:
        at = np.abs(x - pointer).argmin()
        return f"{counts[at]:,} answers claim {x[at]:.1f} %, and {100 * right[at]:.1f} % are right"

    return Figure(
        f"Calibration: off by {100 * gap:.1f} points on average",
        [
            Lines(xy([0, 100], [0, 100]), "link", 1, dashed=True),
            Lines(strokes(xy(x, low), xy(x, high)), "muted", 1, name="interval"),
            Dots(xy(x, 100 * right), "query", 7, name="right"),
        ],
        (-4, 104, -4, 104),
        "probability of the answer, %",
        "right, %",
        tip=tip,
    )
