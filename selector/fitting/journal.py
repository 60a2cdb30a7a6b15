"""Finished searches as an Optuna journal, which optuna-dashboard can show."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import optuna
from optuna.storages.journal import BaseJournalBackend
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from selector.fitting.search import Search, Trial


class _InMemory(BaseJournalBackend):
    """Syncing each line to a file would take longer than a small fit."""

    def __init__(self) -> None:
        self.logs: list[dict[str, Any]] = []

    def read_logs(self, log_number_from: int) -> Iterable[dict[str, Any]]:
        return self.logs[log_number_from:]

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        self.logs += json.loads(json.dumps(logs))


def journal_of(searches: Sequence[Search]) -> str:
    backend = _InMemory()
    storage = optuna.storages.JournalStorage(backend)
    for search in searches:
        direction = StudyDirection.MINIMIZE if search.sign > 0 else StudyDirection.MAXIMIZE
        study = optuna.create_study(storage=storage, study_name=search.name, direction=direction)
        study.add_trials(_frozen(trial, search) for trial in search.trials[: search.screened])
    return "".join(json.dumps(log) + "\n" for log in backend.logs)


def _frozen(trial: Trial, search: Search) -> FrozenTrial:
    by_folds = {folds: search.sign * loss for folds, (_, loss) in zip(search.stages, trial.standings, strict=False)}
    value = by_folds.get(search.stages[-1])
    return optuna.trial.create_trial(
        state=TrialState.FAIL if trial.failure else TrialState.PRUNED if value is None else TrialState.COMPLETE,
        value=value,
        params=trial.asked.params,
        distributions=search.distributions,
        intermediate_values=by_folds,
        constraints={"violation": trial.standings[-1][0]} if trial.standings else None,
    )
