"""The causes of all of a run's errors."""

from functools import lru_cache

import numpy as np

from workbench.algorithms.parallel import parallel_map
from workbench.core.causes import UNKNOWN, Cause, Diagnosis, Misreading
from workbench.core.dataset import Dataset
from workbench.core.errors import WorkbenchError, describe
from workbench.core.progress import portion
from workbench.core.result import Result
from workbench.core.spec import Protocol
from workbench.engine.diagnosing.case import OpenCase
from workbench.engine.diagnosing.causes import verdict_on, verdict_on_imported
from workbench.engine.evaluation.experiment import Experiment
from workbench.engine.explaining.subject import Subject
from workbench.io.presets import read_spec
from workbench.kinds import kind_named


def experiment_behind(result: Result) -> Experiment:
    """That which gave a result."""
    if not isinstance(result, Result) or result.dataset is None:
        raise WorkbenchError("This takes a result of wb.evaluate")
    if result.spec is None:
        return measuring_experiment(result.dataset)
    return Experiment(result.dataset, result.spec, result.protocol)


@lru_cache(maxsize=1)
def measuring_experiment(dataset: Dataset) -> Experiment:
    """The errors of imported predictions are examined by the default pipeline."""
    return Experiment(dataset, read_spec(kind_named(dataset.kind).default_preset), Protocol())


def diagnose_errors(result: Result, experiment: Experiment) -> Diagnosis:
    """`experiment` is of the data set that the result was made on."""
    errors = result.errors.tolist()
    answers = dict(zip(errors, result.predictions[~result.correct].tolist()))
    notes: list[str] = []

    def examine(position: int) -> Misreading:
        subject = Subject.of(experiment.dataset, position)
        try:
            case = OpenCase(experiment, subject)
        except MemoryError:
            raise
        except Exception as error:  # a plugin's failure is a value to show
            cause = Cause(UNKNOWN, f"It could not be read: {describe(error)}")
            return Misreading(position, subject.label, answers[position], (cause,))
        verdict = verdict_on(case) if result.spec else verdict_on_imported(case, answers[position])
        notes.extend(verdict.notes)
        causes = tuple(finding.cause for finding in verdict.findings)
        return Misreading(position, subject.label, answers[position], causes)

    examined: list[Misreading] = []
    folds = experiment.split.fold_of[errors]
    for fold in np.unique(folds).tolist():
        positions = result.errors[folds == fold].tolist()
        with portion(len(examined), len(examined) + len(positions), len(errors)):
            experiment.model(fold)  # here, so that fitting it has all the cores
            examined += parallel_map(examine, positions, "Finding the causes")
    examined.sort(key=lambda error: error.index)
    return Diagnosis(tuple(examined), result.ids, notes=tuple(dict.fromkeys(notes)), result=result)
