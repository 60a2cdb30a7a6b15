"""Describes the final model of a run."""

from collections.abc import Mapping

from selector.config.schema import Config
from selector.data.dataset import Dataset
from selector.data.table import Table
from selector.decision.crossfit import Judged
from selector.prediction.drift import profile
from selector.prediction.model import Decider, Description, Promise
from selector.records import FORMAT_VERSION, Json, frozen_matrix
from selector.versions import versions


def describe_model(
    config: Config,
    header: Table,
    dataset: Dataset,
    shipped: Judged,
    incumbent: Judged | None,
    keys: Mapping[str, str],
    code_folder: str | None,
    results: Json,
) -> Description:
    problem = dataset.problem
    deciders = [
        Decider(each.name, tuple(member.scored.name for member in each.members), each.policy)
        for each in (shipped, incumbent)
        if each
    ]
    members = {name for decider in deciders for name in decider.members}
    row = next(row for row in results["ranking"] if row["name"] == shipped.name)
    estimate, won = results["estimate"], shipped.name == results["winner"]
    ends = (estimate["low"], estimate["high"]) if won else row["interval"]
    low, high = ends if problem.goal.metric == "cost" else (None, None)
    promise = Promise(estimate["cost"] if won else row["cost"], low, high, row["flagged"])
    return Description(
        format_version=FORMAT_VERSION,
        versions=versions(),
        target=dataset.target,
        labels=dataset.classes.labels,
        columns=dataset.features.columns,
        missing=config.data.missing,
        decimal=header.decimal,
        separator=header.separator,
        fixed_costs=frozen_matrix(problem.costs.fixed),
        deciding_costs=frozen_matrix(problem.costs.when_deciding(problem.truth).fixed),
        cost_columns=dataset.cost_columns,
        scoring_only=dataset.scoring_only,
        goal=problem.goal,
        shipped=deciders[0],
        incumbent=deciders[1] if incumbent else None,
        estimators=dict(keys),
        outside={name: source for name, (source, _) in dataset.outside.items() if name in members},
        code_folder=code_folder,
        promise=promise,
        profiles=profile(dataset.features),
        group=config.validation.group,
        time=config.validation.time,
    )
