"""The stored model, unchanged, on new labelled rows."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import compress

import numpy as np

from selector.core.documents import FORMAT_VERSION
from selector.core.labels import Classes
from selector.core.notices import Notice
from selector.core.problem import Problem
from selector.core.results.evaluation import Evaluation, IncumbentCost, PromisedCost
from selector.core.results.figures import Figures
from selector.data.cost_columns import costs_on, inputs_of
from selector.data.segments import segmentings
from selector.data.split_column import split_values
from selector.data.weights import counted_rows
from selector.decision.confidence import evidence_of
from selector.model.description import Description, Promise
from selector.model.model import Model, Prediction
from selector.ranking.advice import retuning_advice
from selector.ranking.baselines import baselines_of
from selector.ranking.blocks import Blocks, choose_blocks
from selector.ranking.bootstrap import Bootstrap, Resampled
from selector.ranking.figures import figures_of, right_actions, subject_of
from selector.ranking.paired import saving
from selector.ranking.scores import calibration_curve, score_figures
from selector.ranking.segments import segment_notices, segments_of
from selector.tables.table import Table

FEWEST_UNITS = 10  # groups or times; fewer give no interval, so rows are resampled instead


def evaluate(model: Model, table: Table, by: Sequence[str] | None = None, is_holdout: bool = False) -> Evaluation:
    """New rows cost what they cost. A holdout is sampled as the training rows were, so it follows `prevalence`.

    Without `by`, the segments are those of the run, as far as these rows have their columns.
    """
    about, classes = model.description, Classes(model.classes)
    table.require([about.target, *(source.name for source in inputs_of(about.costs().all_formulas))])
    weight = about.weight and table.find(about.weight)
    rows, truth, weights, notices = counted_rows(table, about.target, classes, weight)
    notices = [*table.notices, *notices]
    if about.weight and not weight:
        notices.append(Notice("no_weights", f"There is no column {about.weight!r}, so every row counts once."))
    table = table.take(rows)
    costs = costs_on(table, about.costs(), truth)
    reweighted = Problem(truth, about.actions, costs, about.goal, weights, about.prevalence)
    if reweighted.prevalence and not reweighted.class_rows.all():
        reweighted = reweighted.as_sampled()
        notices.append(Notice("one_class", "These rows lack a class, so they cannot be reweighted to `prevalence`."))
    problem = reweighted if is_holdout else reweighted.as_sampled()
    watch = model.watch(flag_rate=problem.prevalence is None)
    prediction = model.apply(table, watch=watch)
    decisions, baselines = prediction.decisions, baselines_of(problem)
    times, groups = (_units(table, *each) for each in (("time", about.time), ("group", about.group)))
    blocks = _blocks(times, groups, problem.weighted_costs(decisions.actions))
    bootstrap = Bootstrap(problem, blocks, seed=0).of_cost()
    drawn = bootstrap.resample(decisions.actions)

    incumbent = None
    if about.incumbent and all(table.find(name) for name in model.needed_columns(about.incumbent)):
        theirs = model.apply(table, about.incumbent).decisions.actions
        incumbent = IncumbentCost(
            name=about.incumbent.name,
            cost=float(problem.confusion(theirs).cost()),
            saving=saving(decisions.actions, theirs, problem, bootstrap),
        )
    elif about.incumbent:
        message = f"The incumbent {about.incumbent.name} is not compared, since its columns are not all here."
        notices.append(Notice("incumbent_missing", message))

    at_prevalence = None
    if reweighted is not problem:
        at_prevalence = figures_of(decisions.actions, reweighted, baselines_of(reweighted))
    columns = segmentings(table, list(filter(table.find, about.segments)) if by is None else by, about.time)
    segments = segments_of(columns, decisions.actions, problem, baselines, groups)
    missed, advice = list(_missed_constraints(problem, decisions.actions, reweighted is not problem)), None
    notices += [*model.notices, *watch.notices(), *missed, *segment_notices(segments, columns)]
    notices += _broken_promise(about.promise, drawn, at_prevalence)
    if not is_holdout:  # that was checked before the fits
        notices += (overlap := list(training_overlap(about, prediction, truth)))
        if not overlap and not about.shipped.policy.rule.is_given:
            advice = retuning_advice(decisions, problem, blocks.of_row, bootstrap, bool(missed))
    return Evaluation(
        format_version=FORMAT_VERSION,
        classes=classes.names,
        positive=classes.positive,
        beta=problem.goal.beta,
        **vars(figures_of(decisions.actions, problem, baselines)),
        **vars(score_figures(decisions.scores, decisions.probabilities, problem)),
        name=model.name,
        rows=len(truth),
        threshold=model.threshold,
        interval=drawn.interval(),
        promised=PromisedCost(value=about.promise.cost, low=about.promise.low, high=about.promise.high),
        at_prevalence=at_prevalence,
        baselines=baselines.constants,
        incumbent=incumbent,
        calibration=calibration_curve(decisions.probabilities, problem),
        drift=tuple(watch.drift()),
        warnings=tuple(notices),
        segments=segments,
        advice=advice,
        actions=about.actions.names,
        right_actions=right_actions(about.actions),
        has_costs=about.has_costs,
        unit=about.unit,
        origin=table.origin,
        date=date.today().isoformat(),
    )


def _units(table: Table, role: str, name: str | None) -> np.ndarray | None:
    return split_values(table, role, name, lenient=True) if name and table.find(name) else None


def _blocks(times: np.ndarray | None, groups: np.ndarray | None, costs: np.ndarray) -> Blocks:
    times, groups = (None if each is None or each.max() + 1 < FEWEST_UNITS else each for each in (times, groups))
    if times is not None:
        return choose_blocks(times, True, groups, costs, seed=0)
    return choose_blocks(np.arange(len(costs)) if groups is None else groups, False, None, costs, seed=0)


def training_overlap(about: Description, prediction: Prediction, truth: np.ndarray) -> Iterator[Notice]:
    if about.fingerprints and (share := about.fingerprints.overlap(prediction.features, truth)):
        message = f"{share:.0%} of these rows are rows that the model was trained on, which flatters it. Remove them."
        yield Notice("training_overlap", message, serious=True)
    if about.tuned_on and (share := about.tuned_on.overlap(prediction.features, truth)):
        message = f"{share:.0%} of these rows are rows that the stored rule was tuned on, which flatters it a little."
        yield Notice("tuning_overlap", message)


def _missed_constraints(problem: Problem, actions: np.ndarray, is_off_prevalence: bool) -> Iterator[Notice]:
    """By more than two standard errors, since a constraint holds only on average."""
    clearly = evidence_of(problem, actions).clearly_missed()
    named = (
        " of ".join(filter(None, [each.kind, *subject_of(each, problem.actions)])) for each in problem.goal.constraints
    )
    if missed := list(compress(named, clearly)):
        caveat = " They are counted as they are, and not at `prevalence`." if is_off_prevalence else ""
        yield Notice("constraint_missed", f"These rows clearly miss {', '.join(missed)}.{caveat}", serious=True)


def _broken_promise(promise: Promise, drawn: Resampled, at_prevalence: Figures | None) -> Iterator[Notice]:
    if drawn.interval()[0] > (promise.cost if promise.high is None else promise.high):
        message = f"The real cost, {drawn.observed:.4g} a row, is clearly above the promised {promise.cost:.4g}."
        if at_prevalence:
            message += f" At the `prevalence` that the promise assumes, these rows would cost {at_prevalence.cost:.4g}."
        yield Notice("cost_above_promise", message, serious=True)
