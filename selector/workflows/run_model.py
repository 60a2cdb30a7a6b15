"""The model that a run stores."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from selector.core.documents import FORMAT_VERSION, frozen_matrix
from selector.core.results.ranking import Ranking
from selector.core.versions import versions
from selector.data.dataset import Dataset
from selector.data.fingerprints import Fingerprints
from selector.fitting.final import FinalJobs
from selector.fitting.texts import LearntTexts
from selector.learners.predictor import Predictor
from selector.model.deciding_fields import deciding_fields
from selector.model.description import Description, KnownGroups, StoredCandidate
from selector.model.drift import profile
from selector.model.known_rows import KnownRows
from selector.model.model import Model
from selector.model.typical import usual_text
from selector.ranking.standings import Standings
from selector.tables.features import Features
from selector.workflows.plan import Plan


def build_model(plan: Plan, standings: Standings, ranking: Ranking, final: FinalJobs, texts: LearntTexts) -> Model:
    config, dataset, problem = plan.config, plan.dataset, plan.dataset.problem
    stored = [
        StoredCandidate(each.name, tuple(member.candidate.name for member in each.members), each.policy)
        for each in standings.stored
    ]
    members = {name for candidate in stored for name in candidate.members}
    has_own_code = any(plan.modules.keys() & job.task.recipe.modules for job in final.refits.values())
    predictors = {name: job.outcome.predictor for name, job in final.refits.items()}
    scorers = texts.scorers if any(each.encoder for each in predictors.values()) else {}
    factors, is_by_group = (standings.returning.factors if standings.returning else None), dataset.split.mixed
    known_rows = None if factors is None or is_by_group else KnownRows.of(dataset.features, plan.folds.units, factors)
    takes_frame = any(each.encoder is None for each in predictors.values())
    needs_all_texts = takes_frame or (known_rows and known_rows.with_texts)
    features = dataset.features if needs_all_texts else _without_silent_texts(dataset.features, scorers)
    description = Description(
        format_version=FORMAT_VERSION,
        versions=versions(),
        target=dataset.target,
        labels=dataset.classes.labels,
        columns=features.columns,
        missing=config.data.missing,
        decimal=config.data.decimal or plan.header.shown_decimal,
        separator=plan.header.separator,
        group=dataset.split.group,
        time=dataset.split.time,
        weight=config.data.weight,
        respelled=config.data.labels,
        encoding=config.data.encoding,
        unwritten_header=() if config.data.header in (None, True) else tuple(plan.header.frame.columns),
        **deciding_fields(problem, standings, ranking, config),
        shipped=stored[0],
        incumbent=stored[1] if len(stored) > 1 else None,
        estimators={name: job.key for name, job in final.refits.items()},
        outside={name: outside for name, (outside, _) in dataset.outside.items() if name in members},
        code_folder=str(plan.source.folder) if has_own_code else None,
        code_paths=tuple(map(str, plan.own_code)) if has_own_code else (),
        known_groups=_known_groups(dataset, factors) if factors is not None and is_by_group else None,
        known_rows=known_rows,
        texts=dict(scorers),
        usual_texts={name: usual_text(each) for name, each in features.texts.items() if takes_frame},
        profiles=profile(dataset.features, unwatched=[dataset.split.group, dataset.split.time]),
        fingerprints=_fingerprints(
            features, dataset.truth, [predictors[name] for name in stored[0].members if name in predictors]
        ),
    )
    return Model(description, predictors)


def _without_silent_texts(features: Features, scored: Collection[str]) -> Features:
    """New rows need not have a text that tells nothing."""
    silent = features.texts.keys() - set(scored)
    return replace(
        features,
        columns=tuple(replace(each, kind="unused") if each.name in silent else each for each in features.columns),
        texts={name: texts for name, texts in features.texts.items() if name not in silent},
    )


def _known_groups(dataset: Dataset, factors: np.ndarray) -> KnownGroups:
    names = {group: name for group, name in dataset.split_values.group_names.items() if group < len(factors)}
    return KnownGroups(tuple(names.values()), frozen_matrix(factors[list(names)].round(5)))


def _fingerprints(features: Features, truth: np.ndarray, predictors: Sequence[Predictor]) -> Fingerprints | None:
    """Of the features as these predictors will be given them. Outside scores were trained on none of the rows."""
    if not predictors:
        return None
    takes_frame = any(each.encoder is None for each in predictors)
    return Fingerprints.of(features if takes_frame else replace(features, frame=None), truth)
