"""Builds the results document, all but what needs the final model."""

from collections.abc import Iterator

from selector.config.writing import resolved_config
from selector.fitting.candidates import Fits
from selector.metrics.summary import by_name
from selector.plan import Plan
from selector.ranking.bootstrap import Bootstrap, blocks_of
from selector.ranking.diagnostics import best_by_metric, curves, habit, ranking_notices
from selector.ranking.leaderboard import baselines_of, rank
from selector.ranking.sensitivity import sensitivity
from selector.ranking.volume import per_period
from selector.records import FORMAT_VERSION, Json, Notice
from selector.stages.deciding import Decided
from selector.versions import versions


def rank_all(plan: Plan, fits: Fits, decided: Decided) -> Json:
    config, dataset, folds, problem = plan.config, plan.dataset, plan.folds, decided.problem
    classes, ordered, seed = dataset.classes.names, list(decided.judged.values()), config.validation.seed
    blocks = blocks_of(folds.units[folds.rows[folds.judged_slots]], folds.by_time, seed)
    results: Json = {
        "format_version": FORMAT_VERSION,
        "classes": list(classes),
        "positive": dataset.classes.positive,
        "rank_by": config.rank_by,
        "beta": problem.goal.beta,
        "average": problem.goal.average,
        "shipped": decided.shipped.name,
        "incumbent": config.incumbent,
        **rank(ordered, problem, classes, Bootstrap(problem, blocks, seed), config.incumbent),
    }
    notices = [*ranking_notices(results), *plan.notices, *decided.notices]
    for row in results["ranking"]:
        notices += _add_origin(row, plan, fits, decided)
    return results | {
        "failed": [{"name": name, "error": error} for name, error in decided.failed.items()],
        "warnings": [notice.as_json() for notice in notices if notice.level != "note"],
        "notes": [notice.message for notice in notices if notice.level == "note"],
        "costs": {
            "matrix": by_name(problem.costs.mean(problem.truth), classes),
            "per_row": bool(dataset.cost_columns),
            "prevalence": problem.goal.prevalence,
        },
        "period": per_period(config.report, ordered[0], problem, results),
        "habit": habit(ordered, problem),
        "best_by": best_by_metric(results["ranking"]),
        "sensitivity": sensitivity(ordered, problem),
        "curves": curves(ordered, problem, baselines_of(problem)),
        "data": {
            "target": dataset.target,
            "rows": len(dataset),
            "judged_rows": len(problem.truth) // folds.repeats,
            "class_counts": dict(zip(classes, dataset.problem.support.tolist(), strict=True)),
            "folds": len(folds.judged) // folds.repeats,
            "features": {column.name: column.kind for column, _ in dataset.features.blocks()},
            "left_out": dataset.left_out,
        },
        "config": resolved_config(config, plan.folder),
        "versions": versions(),
    }


def _add_origin(row: Json, plan: Plan, fits: Fits, decided: Decided) -> Iterator[Notice]:
    """Adds what only the candidate's source knows: the scale of an outside score, or the search behind it."""
    name = row["name"]
    source = plan.dataset.outside[name][0] if name in plan.dataset.outside else None
    row["flags_below"] = bool(source and source.reversed)
    if source and row["raw_threshold"] is not None:
        row["raw_threshold"] = source.written(row["raw_threshold"])
    yield from fits.notices.get(name, [])
    row["search"] = None
    if name not in fits.searches:
        return
    from selector.fitting.space import at_edges

    best, (recipe, space) = decided.judged[name].members[0].shipped, plan.recipes[name]
    row["search"] = {"best_trial": best.trial, "best_params": {key: best.params[key] for key in space}} | fits.searches[
        name
    ]
    for key, end in at_edges(space, best.params).items():
        # A built-in range that ends at the library's default ends at a natural bound, such as a leaf of 1.
        if plan.candidates[name].search != "auto" or end != recipe.value(key):
            message = (
                f"{name}: the best {key}, {best.params[key]:.4g}, lies at the edge of its range. Try going past "
                f"{end:g}."
            )
            yield Notice("search_edge", message)
