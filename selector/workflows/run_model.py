"""The model that a run stores."""

from collections.abc import Sequence
from dataclasses import replace

from selector.core.documents import FORMAT_VERSION, frozen_matrix
from selector.core.results.ranking import Ranking
from selector.core.versions import versions
from selector.data.dataset import Dataset
from selector.data.fingerprints import Fingerprints
from selector.fitting.final import FinalJobs
from selector.learners.predictor import Predictor
from selector.learners.user_code import local_modules
from selector.model.description import Description, KnownGroups, Promise, StoredCandidate
from selector.model.drift import profile
from selector.model.model import Model
from selector.ranking.standings import Standings
from selector.workflows.plan import Plan


def build_model(plan: Plan, standings: Standings, ranking: Ranking, final: FinalJobs) -> Model:
    config, dataset, problem = plan.config, plan.dataset, plan.dataset.problem
    stored = [
        StoredCandidate(each.name, tuple(member.candidate.name for member in each.members), each.policy)
        for each in standings.stored
    ]
    members = {name for candidate in stored for name in candidate.members}
    has_own_code = any(local_modules(module) for job in final.refits.values() for module in job.task.recipe.modules)
    predictors = {name: job.outcome.predictor for name, job in final.refits.items()}
    prices = problem.costs.prices
    description = Description(
        format_version=FORMAT_VERSION,
        versions=versions(),
        target=dataset.target,
        labels=dataset.classes.labels,
        columns=dataset.features.columns,
        missing=config.data.missing,
        decimal=config.data.decimal or plan.header.shown_decimal,
        separator=plan.header.separator,
        group=dataset.split.group,
        time=dataset.split.time,
        weight=config.data.weight,
        respelled=config.data.labels,
        encoding=config.data.encoding,
        unwritten_header=() if config.data.header in (None, True) else tuple(plan.header.frame.columns),
        actions=problem.actions,
        fixed_costs=frozen_matrix(problem.costs.fixed),
        deciding_costs=frozen_matrix(problem.deciding_costs.fixed),
        cost_formulas=problem.costs.formulas,
        fixed_prices=frozen_matrix(prices.fixed) if prices else None,
        price_formulas=prices.formulas if prices else (),
        goal=problem.goal,
        prevalence=problem.prevalence,
        shipped=stored[0],
        incumbent=stored[1] if len(stored) > 1 else None,
        estimators={name: job.key for name, job in final.refits.items()},
        outside={name: outside for name, (outside, _) in dataset.outside.items() if name in members},
        code_folder=str(plan.folder) if has_own_code else None,
        known_groups=_known_groups(dataset, standings),
        promise=_promise(ranking),
        profiles=profile(dataset.features, unwatched=[dataset.split.group, dataset.split.time]),
        fingerprints=_fingerprints(dataset, [predictors[name] for name in stored[0].members if name in predictors]),
    )
    return Model(description, predictors)


def _known_groups(dataset: Dataset, standings: Standings) -> KnownGroups | None:
    if standings.returning is None or (factors := standings.returning.factors) is None:
        return None
    names = {group: name for group, name in dataset.split_values.group_names.items() if group < len(factors)}
    return KnownGroups(tuple(names.values()), frozen_matrix(factors[list(names)].round(5)))


def _fingerprints(dataset: Dataset, predictors: Sequence[Predictor]) -> Fingerprints | None:
    """Of the features as these predictors will be given them. Outside scores were trained on none of the rows."""
    if not predictors:
        return None
    takes_frame = any(each.encoder is None for each in predictors)
    return Fingerprints.of(dataset.features if takes_frame else replace(dataset.features, frame=None), dataset.truth)


def _promise(ranking: Ranking) -> Promise:
    row, estimate = ranking.row(ranking.shipped), ranking.estimate
    cost, (low, high) = row.cost, row.interval
    if ranking.shipped == ranking.winner:
        cost, low, high = estimate.cost, estimate.low, estimate.high
    # The interval is one of the ranking metric.
    return (
        Promise(cost, low, high, row.flagged) if ranking.rank_by == "cost" else Promise(cost, None, None, row.flagged)
    )
