"""The frozen model on new labelled rows."""

from dataclasses import replace

import numpy as np

from selector.config.labels import Classes
from selector.data.row_costs import read_costs
from selector.data.split_column import split_values
from selector.data.table import Table
from selector.data.target import labelled_rows
from selector.metrics.curves import calibration_curve, score_metrics
from selector.metrics.problem import Problem
from selector.prediction.drift import Watch
from selector.prediction.model import Model
from selector.ranking.bootstrap import Bootstrap, blocks_of, lead
from selector.ranking.leaderboard import baselines_of, figures, with_interval
from selector.records import FORMAT_VERSION, Json, Notice


def evaluate(model: Model, table: Table) -> Json:
    about, classes = model.description, Classes(model.classes)
    table.require([about.target, *(term.column for term in about.cost_columns)])
    rows, truth, notices = labelled_rows(table, about.target, classes)
    table = table.take(rows)
    costs = read_costs(table, np.array(about.fixed_costs), about.cost_columns, truth, about.scoring_only)
    goal = about.goal
    if goal.prevalence and truth.min() == truth.max():
        goal = replace(goal, prevalence=None)
        notices.append(Notice("one_class", "These rows hold one class, so they cannot be reweighted to `prevalence`."))
    problem, applied = Problem(truth, costs, goal), model.apply(table)
    decisions, baselines = applied.decisions, baselines_of(problem)

    units, by_time = np.arange(len(truth)), False
    for role, name in (("group", about.group), ("time", about.time)):
        if name and table.find(name) and (found := split_values(table, role, name)).max() >= 9:
            units, by_time = found, role == "time"
    bootstrap = Bootstrap(replace(problem, goal=replace(goal, metric="cost")), blocks_of(units, by_time, 0), 0)
    drawn = bootstrap.resample(decisions.actions)
    low, high = drawn.interval()

    incumbent = None
    if about.incumbent and all(table.find(name) for name in model.needed_columns(about.incumbent)):
        theirs = bootstrap.resample(model.apply(table, about.incumbent).decisions.actions)
        incumbent = {
            "name": about.incumbent.name,
            "cost": theirs.observed,
            "saving": with_interval(*lead(drawn, theirs)),
        }
    elif about.incumbent:
        message = f"The incumbent {about.incumbent.name} is not compared, since its columns are not all here."
        notices.append(Notice("incumbent_missing", message))

    # Under `prevalence` these rows may be sampled at any rate, so their flag rate says nothing.
    watch = Watch(
        about.profiles if applied.features.columns else (), None if goal.prevalence else about.promise.flag_rate
    )
    watch.add(applied.features, decisions.actions)
    notices += [*applied.notices, *watch.notices()]
    tally = problem.tally(decisions.actions)
    if missed := [each.kind for each in goal.constraints if each.clearly_missed(tally, goal.prevalence)]:
        notices.append(Notice("constraint_missed", f"These rows clearly miss {', '.join(missed)}.", "serious"))
    promise = about.promise
    if low > (promise.cost if promise.high is None else promise.high):
        message = f"The real cost, {drawn.observed:.4g} a row, is clearly above the promised {promise.cost:.4g}."
        notices.append(Notice("cost_above_promise", message, "serious"))
    return {
        "format_version": FORMAT_VERSION,
        "name": model.name,
        "classes": list(classes.names),
        "positive": classes.positive,
        "beta": goal.beta,
        "rows": len(truth),
        **figures(decisions.actions, problem, classes.names, baselines),
        **score_metrics(decisions.scores, decisions.probabilities, problem),
        "threshold": model.threshold,
        "interval": [low, high],
        "promised": {"value": promise.cost, "low": promise.low, "high": promise.high},
        "baselines": baselines.rows(classes.names, goal),
        "incumbent": incumbent,
        "calibration": calibration_curve(decisions.probabilities, problem),
        "drift": watch.drift(),
        "warnings": [notice.as_json() for notice in notices],
    }
