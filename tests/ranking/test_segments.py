import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

import selector
from selector.core.constraints import Constraint
from selector.core.segments import Segmenting
from selector.ranking.baselines import baselines_of
from selector.ranking.segments import segments_of
from tests.support import calibrated, codes, command_json, drawn, make_rows, missed_amounts, problem, run, write_job


def varied(size=1500, seed=0, classes=2):
    rng = np.random.default_rng(seed)
    return make_rows(size, seed, classes).assign(
        town=rng.choice(["Ayr", "AYR ", "Bath", "", *(f"v{n}" for n in range(100))], size, p=[0.2] * 4 + [0.002] * 100),
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(180, size=size), "D"),
        w=rng.integers(1, 4, size),
    )


BY = {"report": {"by": ["kind", "b", "town", "day"]}}


@pytest.mark.parametrize(
    "settings",
    [
        {"validation": {"repeats": 2}},
        {
            "data": {"weight": "w"},
            "costs": {"false_negative": "2 * w", "false_positive": 1, "prevalence": 0.1, "review": 0.5},
        },
        {"costs": {"default": 1}},
    ],
)
def test_levels_add_up_to_the_totals(settings):
    results = run(varied(classes=3 if "default" in settings.get("costs", {}) else 2), **settings, **BY).results
    whole = results["ranking"][0]
    for levels in map(pd.DataFrame, results["segments"].values()):
        assert levels.rows.sum() == 1500 and levels.share @ levels.cost == pytest.approx(whole["cost"])
        assert levels.total_cost.sum() == pytest.approx(whole["total_cost"])
        assert all(low <= cost <= high for cost, (low, high) in zip(levels.cost, levels.interval, strict=True))


def test_figures_are_those_of_each_levels_rows_and_levels_are_binned_and_pooled():
    rows = varied()
    result = run(rows, data={"drop": ["town", "day"]}, **BY)
    found, held = result.results["segments"], result.out_of_fold
    for level in found["kind"]:
        own = held[rows.kind == level["level"]]
        truth, flags = own.truth == "bad", own.decision == "bad"
        expected = (
            own.cost.mean(),
            recall_score(truth, flags),
            precision_score(truth, flags),
            flags[~truth].mean(),
            flags.mean(),
        )
        assert [
            level[name] for name in ("cost", "recall", "precision", "false_positive_rate", "flagged")
        ] == pytest.approx(expected)
    names = {column: [each["level"] for each in levels] for column, levels in found.items()}
    assert {each.lower() for each in names["town"]} == {"ayr", "bath", "(blank)", "(other)"}
    assert names["day"] == [f"2024-0{month}" for month in range(1, 7)] and names["b"][5:] == ["(blank)"]
    for level in found["b"][:5]:
        assert rows.b.between(*map(float, level["level"].split(" to "))).sum() == level["rows"]


def test_under_time_the_periods_are_always_given():
    result = run(varied(), validation={"time": "day"})
    periods = result.results["segments"]["day"]
    assert sum(each["rows"] for each in periods) == result.results["data"]["judged_rows"]
    assert list(result.evaluate(varied(300, 1))["segments"]) == ["day"]


def test_a_real_difference_is_pointed_out_in_the_run_and_by_evaluate(tmp_path):
    def table(seed):
        rng = np.random.default_rng(seed)
        rows = pd.DataFrame(
            {"a": rng.normal(size=4000).round(3), "region": rng.choice(list("nsew"), 4000, p=[0.3, 0.3, 0.3, 0.1])}
        )
        return rows.assign(y=drawn(rng, np.where(rows.region == "w", -2.5, 2.5) * rows.a - 1))

    settings = {"data": {"drop": ["region"]}, "report": {"by": "region"}, "constraints": {"min_recall": 0.8}}
    result = selector.run(write_job(tmp_path, table(0), **settings), out=tmp_path / "run")
    assert {"segment_no_gain", "segment_constraint_missed"} <= set(codes(result)) and "Where region is “w”" in repr(
        result
    )
    table(1).to_csv(tmp_path / "new.csv", index=False)
    later = command_json("evaluate", "run", "new.csv", "--by", "REGION", "--out", "later.html", cwd=tmp_path)
    kinds = {each["level"]: {finding["kind"] for finding in each["findings"]} for each in later["segments"]["region"]}
    assert kinds["w"] == {"differs", "worse_than_yardstick", "misses_constraint"} and kinds["n"] <= {"differs"}
    assert "Where region is “w”" in (tmp_path / "later.html").read_text()


@pytest.mark.parametrize("kind", ["plain", "heavy tails", "groups"])
def test_with_no_real_difference_few_runs_point_one_out(kind):
    pointed = covered = 0
    for seed in range(200):
        rng, (truth, chances) = np.random.default_rng(seed), calibrated(seed, 900)
        units = np.repeat(np.arange(150), 6) if kind == "groups" else np.arange(900)
        truth, actions = truth[units], (chances[units, 1] > 1 / 6).astype(np.int16)
        costs = missed_amounts([[0, 1], [0, 0]], rng.lognormal(1, 1.5, 900)) if kind == "heavy tails" else None
        rows = problem(truth, costs=costs, constraints=(Constraint("min_recall", 0.85),))
        by = {f"c{n}": Segmenting(tuple(map(str, range(n))), rng.integers(n, size=900)[units]) for n in (2, 5, 12)}
        found = segments_of(by, actions, rows, baselines_of(rows), units if kind == "groups" else None)
        pointed += any(each.findings for levels in found.values() for each in levels)
        low, high = found["c5"][0].intervals["flagged"]
        covered += low <= 0.6578 <= high  # the share of N(-1, 1.5) above the log-odds of 1/6
    assert pointed <= 10 and covered >= 180
