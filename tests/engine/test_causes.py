import json
from dataclasses import replace

import numpy as np
import pytest

import workbench as wb
from tests.helpers import run_cli
from tests.networks import write_model
from tests.planting import KINDS, planted, with_stray
from workbench.core.samples import SampleStore
from workbench.engine.api import experiment_of
from workbench.engine.diagnosing.case import OpenCase
from workbench.engine.diagnosing.causes import verdict_on
from workbench.engine.diagnosing.demonstration import demonstrate
from workbench.engine.diagnosing.validation import Validation
from workbench.engine.explaining.subject import Subject
from workbench.engine.pipelines.registry import registry
from workbench.figures.causes import cause_page
from workbench.figures.model import ViewOptions
from workbench.plugin import Change, Counterfactual
from workbench.testing import example_dataset


def first_kinds(result):
    return [error.causes[0].kind for error in wb.diagnose(result, fixes=False).errors]


def with_samples(dataset, samples):
    return replace(dataset, store=SampleStore.of(samples))


@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_fault_is_the_first_cause(digits, kind):
    found = first_kinds(planted(digits, "contour-dtw", kind, 10))
    assert len(found) >= 3 and found.count(kind) >= 0.6 * len(found), found


def test_each_claim_holds_when_the_pipeline_is_run_anew(digits):
    """With the changed sample, the changed settings or the references relabelled."""
    experiment = experiment_of(digits, "contour-dtw", settings={"classifier.shortlist": 8})
    kinds = set()
    for position in experiment.score().errors.tolist():
        case = OpenCase(experiment, Subject.of(digits, position))
        for finding in verdict_on(case).findings:
            assert cause_page(demonstrate(case, finding), ViewOptions()).rows
            change = finding.change
            if change is None or change.features is not None or finding.cause.kind in kinds:
                continue
            kinds.add(finding.cause.kind)
            sample = digits.samples[position] if change.sample is None else change.sample
            references = digits.take(case.fitted.members)
            references = references.relabelled(list(change.relabelled), digits.label(position))
            anew = experiment_of(references, experiment.spec, settings=change.settings)
            assert anew.predict(wb.Dataset.of(sample[None]))[0] == digits.label(position)
    assert len(kinds) >= 4


def test_a_right_answer_says_what_would_turn_it(digits):
    experiment = experiment_of(digits, "knn")
    verdict = verdict_on(OpenCase(experiment, Subject.of(digits, 3000)))
    (finding,) = verdict.findings
    (turned,), _ = experiment.predict(wb.Dataset.of(finding.change.sample[None]))
    assert not verdict.is_error and turned != "7"
    assert finding.cause.text.endswith(f"it would read as {turned}.")


def test_references_that_are_left_out_are_as_if_excluded(digits):
    for preset in ("knn", "contour-dtw-classic"):
        settings = {"classifier.per_class": None}
        few = digits.take(slice(2900, 3020))
        whole = experiment_of(few, preset, settings=settings)
        fewer = experiment_of(
            few.with_column("excluded", np.arange(120) < 30), preset, settings=settings
        )
        tested = np.arange(100, 120)
        ours, _ = whole.model().without(np.arange(30)).read(whole.encoded, tested)
        theirs, _ = fewer.model().read(fewer.encoded, tested)
        assert ours[["predicted", "nearest"]].tolist() == theirs[["predicted", "nearest"]].tolist()


def test_a_live_model_gets_causes_on_the_sample(digits, tmp_path):
    model = write_model(tmp_path / "net.onnx")
    rng = np.random.default_rng(0)
    marked = [*digits.samples[:3000], *(with_stray(one, rng) for one in digits.samples[3000:])]
    result = wb.evaluate(with_samples(digits, marked), model=model)
    new = np.setdiff1d(result.errors, wb.evaluate(digits, model=model).errors)
    found = first_kinds(result.narrowed(np.isin(result.readings["index"], new)))
    assert "stray-ink" in found and not {"outvoted", "reference", "band"} & set(found)


def test_series_get_the_causes_that_apply():
    data = example_dataset("series")
    samples = [one.copy() for one in data.samples]
    samples[25][[5, 6]] += 6
    data = with_samples(data, samples).relabelled([24], data.label(26))
    result = wb.evaluate(
        data, settings={"representation.standardise": True, "classifier.radius": 0}
    )
    causes = {error.index: error.causes[0] for error in wb.diagnose(result).errors}
    assert causes[24].kind == "label"
    assert {cause.kind for cause in causes.values()} <= {
        "label",
        "stray-ink",
        "band",
        "unseen-style",
    }


def test_imported_predictions_get_only_what_the_data_shows(digits):
    answers = digits.texts[3000:].copy()
    answers[1] = "5"
    data = digits.relabelled([3000], "3")
    found = wb.diagnose(wb.evaluate(data, predictions=answers))
    assert [error.causes[0].kind for error in found.errors] == ["label", "unknown"]
    assert found.table["cause"].to_list()[:3] == ["label", "unknown", None]
    assert not found.fixes


def test_fixes_never_see_the_test_part_and_their_counts_are_true(digits):
    data = digits.take(slice(2600, 3060))
    tight = {"classifier.radius": 0, "representation.points": 32}
    found = wb.diagnose(wb.evaluate(data, settings=tight))
    best = found.fixes[0]
    assert any("classifier.radius" in fix.settings and fix.gain > 0 for fix in found.fixes)
    assert [fix.gain for fix in found.fixes] == sorted(
        (fix.gain for fix in found.fixes), reverse=True
    )
    references = data.take(~data.test)
    change = wb.compare(
        wb.evaluate(references, settings=tight),
        wb.evaluate(references, settings=tight | best.settings),
    )
    assert (best.fixed, best.broke) == (len(change.fixed), len(change.broke))
    assert best.p_value == pytest.approx(min(1, change.p_value * len(found.fixes)))


def test_without_a_test_part_one_fold_is_kept_out_of_the_trials(digits):
    experiment = experiment_of(digits.take(slice(500)), "knn")
    validation = Validation(experiment)
    first = np.flatnonzero(experiment.split.fold_of == 0)
    assert not np.isin(first, [*validation.samples, *validation.base.model(1).members]).any()


@pytest.mark.slow
def test_mislabelled_references_are_offered_for_exclusion(digits):
    data = digits.take(slice(2000, 3080))
    noisy = np.random.default_rng(0).permutation(1000)[:150]
    data = data.relabelled(noisy, [str((label + 1) % 10) for label in data.labels[noisy]])
    found = wb.diagnose(wb.evaluate(data, "knn", settings={"classifier.neighbours": 1}))
    pruning = next(fix for fix in found.fixes if fix.excluded)
    assert pruning.is_beyond_chance and np.isin(pruning.excluded, noisy).mean() > 0.7


def test_a_style_of_its_own_is_seldom_accused_and_one_reference_has_no_usual_cost(public, digits):
    found = wb.diagnose(wb.evaluate(public / "ucr/GunPoint"), fixes=False)
    assert found.counts.get("reference", 0) < len(found.errors) / 2
    found = wb.diagnose(wb.evaluate(digits, "knn", per_class=1, limit=20), fixes=False)
    assert found.errors and not any("usual" in error.causes[0].text for error in found.errors)


class Mirror(Counterfactual):
    """Flips the picture."""

    name = "mirrored"

    def applies_to(self, setup):
        return True

    def changes(self, case):
        yield Change("It is mirrored.", "Flipped back", -9, case.sample[:, ::-1])


class Broken(Mirror):
    name = "broken"

    def changes(self, case):
        raise ValueError("no luck")


def test_a_plugin_adds_a_kind_and_its_failure_hides_nothing(digits, monkeypatch):
    for plugin in (Mirror, Broken):
        monkeypatch.setitem(registry().plugins, (plugin.stage, plugin.name), plugin)
    data = digits.take(slice(2000, 3002))
    data = with_samples(data, [*data.samples[:-1], data.samples[-1][:, ::-1]])
    found = wb.diagnose(wb.evaluate(data, "elastic"), fixes=False)
    assert found.counts == {"mirrored": 1}
    assert "no luck" in found.notes[0]


def test_the_command_gives_the_causes_and_fixes_that_set_takes(tmp_path):
    done = run_cli(
        "diagnose", "printed", "--pipeline", "knn", "--json", "--table", tmp_path / "t.csv"
    )
    found = json.loads(done.stdout)
    assert sum(found["counts"].values()) == len(found["errors"]) > 0
    assert set(found["errors"][0]) == {"index", "truth", "predicted", "causes"}
    settings = dict(option.split("=") for option in found["fixes"][0]["set"])
    assert wb.evaluate("printed", "knn", settings=settings).accuracy > found["accuracy"]
    assert "cause" in (tmp_path / "t.csv").read_text().splitlines()[0]
