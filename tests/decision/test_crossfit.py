import numpy as np
import pandas as pd
import pytest

from selector.config.schema import Config
from selector.config.source import open_config
from selector.core.record import CandidateScores, Record, TrialScores
from selector.ranking.standings import decide
from selector.workflows.plan import make_plan
from tests.support import by_name, calibrated, config, run

CANDIDATES = {"one": {"scores": "s"}, "two": {"scores": "t"}}


def scored_rows():
    truth, probabilities = calibrated(0, 700)
    noise = np.random.default_rng(1).normal(size=700)
    return pd.DataFrame({"s": probabilities[:, 1], "t": truth + noise, "y": np.where(truth, "bad", "good")})


def flipped(rows, where):
    return rows.assign(y=rows.y.mask(where, rows.y.map({"bad": "good", "good": "bad"})))


def decisions(rows, **validation):
    """The blend's own held-out record, whichever candidate wins."""

    source = open_config(
        config(candidates=CANDIDATES | {"mix": {"blend": ["one", "two"]}}, validation=validation, ship="mix")
    )
    plan = make_plan(source, source.validate(Config), rows)
    candidates = {
        name: CandidateScores(name, (TrialScores(scores[plan.folds.rows]),), outside=outside)
        for name, (outside, scores) in plan.dataset.outside.items()
    }
    held_out = decide(Record(plan.dataset.rows, plan.folds, candidates), plan.config).shipped.held_out
    found = pd.DataFrame({"p": held_out.probabilities[:, 1], "action": held_out.actions})
    return found.set_index(plan.folds.rows[plan.folds.judged_slots])


def test_a_folds_labels_never_enter_its_own_rule():
    rows = scored_rows().assign(part=np.arange(700) % 5)
    before, after = decisions(rows, fold="part"), decisions(flipped(rows, rows.part == 2), fold="part")
    own = before.index % 5 == 2
    assert before[own].equals(after[own])
    assert not before[~own].equals(after[~own])


def test_the_future_reaches_no_threshold_or_blend():
    rows = scored_rows().assign(day=np.arange(700) // 10)
    before, after = decisions(rows, time="day"), decisions(flipped(rows, rows.index >= 400), time="day")
    assert before.index.min() == 200
    assert before.loc[:499].equals(after.loc[:499])
    assert not before.loc[500:].equals(after.loc[500:])


def test_metrics_come_from_the_pooled_matrix():
    rows = pd.DataFrame(
        {"y": ["bad"] * 10 + ["good"] * 2, "says": ["bad"] + ["good"] * 11, "part": [0] + [1] * 10 + [0]}
    )
    result = run(rows, candidates={"rule": {"labels": "says"}}, validation={"fold": "part"})
    assert by_name(result)["rule"]["f1"] == pytest.approx(2 / 11)


@pytest.mark.parametrize("validation", [{"fold": "part"}, {"time": "day"}])
def test_quantiles_of_the_other_folds_tune_as_their_rows_do(validation, monkeypatch):
    truth, probabilities = calibrated(0, 14_000)
    rows = pd.DataFrame({"s": probabilities[:, 1], "y": np.where(truth, "bad", "good")})
    rows = rows.assign(part=rows.index % 5, day=rows.index // 10)

    def held_out(rows):
        return run(rows, candidates={"one": {"scores": "s"}}, validation=validation).out_of_fold.set_index("row")

    exact = held_out(rows)
    monkeypatch.setattr("selector.decision.sampling.QUANTILES", 2500)
    by_quantiles, last = held_out(rows), exact.index[exact.fold == exact.fold.max()]
    assert 0 < (by_quantiles.p_bad - exact.p_bad).abs().max() < 0.01
    assert (by_quantiles.decision == exact.decision).mean() > 0.98
    assert held_out(flipped(rows, rows.index.isin(last))).p_bad[last].equals(by_quantiles.p_bad[last])
