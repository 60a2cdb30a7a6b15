import numpy as np
import pytest

from selector.config.schema import Config
from selector.config.source import open_config
from selector.core.documents import as_json
from selector.ranking.importance import importances
from selector.ranking.leaderboard import rank
from selector.ranking.standings import decide
from selector.store.folder import RECORD
from selector.store.record_file import read_record
from selector.store.snapshot import take_snapshot
from tests.support import COSTS, make_rows, run

CANDIDATES = {
    "logistic": {},
    "broken": {"model": "knn", "params": {"n_neighbors": -1}},
    "card": {"scores": "points", "higher_is": "good"},
    "mix": {"blend": ["logistic", "card"]},
}
JOBS = {
    "search": {"candidates": {"decision_tree": {"search": "auto"}}, "search": {"trials": 8}},
    "time": {"validation": {"time": "day"}, "ship": "mix", "incumbent": "card"},
    "groups": {"validation": {"group": "day", "repeats": 2}, "constraints": {"min_recall": 0.9}},
    "per_row": {"costs": COSTS | {"false_negative": {"column": "amount"}, "review": 0.5, "prevalence": 0.1}},
}


def table():
    rows, rng = make_rows(), np.random.default_rng(1)
    return rows.assign(points=rng.normal(-rows.a), day=rng.integers(50, size=400), amount=rng.uniform(1, 9, 400))


def ranked_again(folder, *overrides):
    record = read_record(take_snapshot(folder, [RECORD]))
    config = open_config(folder / "config.yaml", overrides).validate(Config)
    standings = decide(record, config)
    return as_json(rank(record, config, standings)), as_json(importances(record, standings))


@pytest.mark.parametrize("job", JOBS)
def test_the_folder_alone_gives_the_ranking_again(tmp_path, job):
    results = run(table(), tmp_path, **{"candidates": CANDIDATES} | JOBS[job]).results
    ranking, by_feature = ranked_again(tmp_path)
    assert ranking == {key: results[key] for key in ranking}
    assert by_feature == results["explanation"]["importances"] != []


def test_the_record_under_other_costs_equals_a_run_under_them(tmp_path):
    run(table(), tmp_path, candidates=CANDIDATES)
    ranking, _ = ranked_again(tmp_path, "costs.false_negative=2", "constraints.max_flagged=0.3")
    fresh = run(table(), candidates=CANDIDATES, costs=COSTS | {"false_negative": 2}, constraints={"max_flagged": 0.3})
    assert ranking["estimate"] == fresh.results["estimate"]
    assert [row["confusion"] for row in ranking["ranking"]] == [row["confusion"] for row in fresh.results["ranking"]]
