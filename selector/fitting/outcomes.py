"""What came of a candidate's fold fits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from selector.core.documents import as_json
from selector.core.notices import Notice
from selector.core.record import CandidateScores, TrialScores
from selector.fitting.engine import Job, first_failure
from selector.fitting.execution.worker import Failure
from selector.fitting.fold_fits import FoldFits
from selector.learners.recipe import Recipe

if TYPE_CHECKING:
    from selector.fitting.search import Search


@dataclass(frozen=True)
class CrossValidation:
    """One candidate's fits on all folds."""

    scores: CandidateScores
    recipes: Mapping[int | None, Recipe]  # by trial number
    notices: tuple[Notice, ...]


Outcomes = dict[str, CrossValidation | Failure]


def outcome_of(candidate: "FoldFits | Search") -> CrossValidation | Failure:
    return _after_fits(candidate) if isinstance(candidate, FoldFits) else _after_search(candidate)


def _after_fits(fits: FoldFits) -> CrossValidation | Failure:
    if fits.failure:
        return fits.failure
    trial = TrialScores(fits.scores(), as_json(fits.recipe.params))
    scores = CandidateScores(fits.name, (trial,), _seconds(fits.jobs))
    return CrossValidation(scores, {None: fits.recipe}, tuple(_library_warnings(fits.name, fits.jobs)))


def _after_search(search: "Search") -> CrossValidation | Failure:
    name, history = search.name, search.history()
    errors = [trial.error for trial in history.trials if trial.error]
    if not search.complete:
        first = first_failure(search.jobs)
        return search.out_of_time or Failure(f"every trial failed; the first with {first and first.message}")
    trials = tuple(
        TrialScores(trial.scores(), as_json(trial.recipe.params | trial.params), trial.number)
        for trial in search.complete
    )
    jobs = list(dict.fromkeys(job for job in search.jobs if job.done and not job.failure))
    notices = list(_library_warnings(name, jobs))
    if errors:
        message = f"{name}: {len(errors)} of {len(history.trials)} trials failed, the first with {errors[0]}"
        notices.append(Notice("failed_trials", message))
    if history.cut_by:
        message = (
            f"{name}: `{history.cut_by}` ended the search after {len(history.trials)} of {search.config.trials} trials."
        )
        notices.append(Notice("search_cut_short", message))
    return CrossValidation(
        scores=CandidateScores(name, trials, _seconds(jobs), search=history),
        recipes={trial.number: trial.recipe for trial in search.complete},
        notices=tuple(notices),
    )


def _seconds(jobs: Sequence[Job]) -> float:
    return sum(job.outcome.seconds for job in jobs)


def _library_warnings(name: str, jobs: Sequence[Job]) -> Iterator[Notice]:
    by_kind = {text.partition(":")[0]: text for job in reversed(jobs) for text in job.outcome.warnings}
    for text in sorted(by_kind.values()):
        yield Notice("fit_warning", f"{name}: {text}")
