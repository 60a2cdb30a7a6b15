"""The main job: plan -> out-of-fold scores -> decision rules -> ranking -> final model -> run folder."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from selector.fitting.cache import Cache
from selector.fitting.candidates import fit_candidates
from selector.fitting.engine import Engine
from selector.fitting.tasks import Workbench
from selector.plan import Plan
from selector.stages.deciding import decide_all
from selector.stages.finishing import Run, finish, start_final_fits
from selector.stages.ranking import rank_all
from selector.stages.saving import save
from selector.store.folder import CACHE, ESTIMATORS, claim


def run_plan(plan: Plan, out: Path | None, on_fit: Callable[[], None] = lambda: None) -> Run:
    dataset, folds, config = plan.dataset, plan.folds, plan.config
    problem = dataset.problem.take(folds.rows)
    bench = Workbench.of(dataset, folds, config.validation.seed)
    recipes = [recipe for recipe, _ in plan.recipes.values()]
    cache = Cache(out / CACHE, out / ESTIMATORS) if out else None

    with claim(out) if out else nullcontext(), Engine(bench, recipes, config.execution, cache, on_fit) as engine:
        fits = fit_candidates(engine, plan.recipes, plan.methods, problem, folds, dataset.classes, config)
        decided = decide_all(plan, fits, problem)
        pending = start_final_fits(engine, plan, fits, decided, archive=out is not None)
        results = rank_all(plan, fits, decided)
        run = finish(engine, plan, decided, pending, results, problem)
        if out:
            save(out, run, fits.journal)
    return run
