import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import selector
from selector import InputError
from tests.support import codes, command, command_json, config, drawn, make_rows, outcome, run, write_job

pytestmark = pytest.mark.filterwarnings("ignore::selector.SelectorWarning")
BLEND = {"logistic": {}, "knn": {}, "mix": {"blend": ["logistic", "knn"]}}
VERSION_1 = Path(__file__).parent.parent / "store/version_1"


def priced(size=500, seed=0, classes=2):
    return make_rows(size, seed, classes).assign(amount=np.random.default_rng(seed).lognormal(2, 1, size).round(2))


@pytest.mark.parametrize(
    ("settings", "overrides"),
    [
        ({"candidates": BLEND, "ship": "mix"}, ["costs.false_negative=12"]),
        ({"candidates": {}, "effort": "quick"}, ["costs.false_negative=2", "constraints.min_recall=0.9"]),
        ({"costs": {"false_negative": "amount", "false_positive": 3}}, ["costs.false_negative=2 * amount + 1"]),
        ({"report": {"by": ["kind"]}, "validation": {"repeats": 2}}, ["costs.review=0.4", "costs.prevalence=0.1"]),
        ({"validation": {"time": "amount"}, "data": {"weight": "amount"}}, ["rank_by=f1"]),
        ({"costs": {"default": 1}}, ["costs.actual={c0: {default: 4}}"]),
    ],
)
def test_it_equals_a_rerun_that_stores_the_same_model(settings, overrides, tmp_path):
    rows = priced(classes=3 if "default" in settings.get("costs", {}) else 2)
    if "data" in settings:
        rows, settings = rows.assign(w=rows.amount), settings | {"data": {"weight": "w"}}
    document = config(**settings, execution={"workers": 0})
    first = selector.run(document, rows, tmp_path / "first")
    selector.load(tmp_path / "first").retune(overrides, out=tmp_path / "second")
    retuned = selector.load(tmp_path / "second")
    rerun = selector.run(document, rows, overrides=[*overrides, f"ship={first.model.name}"])
    assert outcome(retuned.results) == outcome(rerun.results) == outcome(first.retune(overrides).results)
    assert retuned.results["segments"] == rerun.results["segments"] and retuned.results["fits"]["computed"] == 0
    pd.testing.assert_frame_equal(retuned.model.decide(rows), rerun.model.decide(rows))
    assert retuned.results["estimate"] != first.results["estimate"]


def test_the_command_needs_no_training_data_and_prices_the_old_decisions(rows, tmp_path):
    command("run", write_job(tmp_path, rows), "--out", "run", cwd=tmp_path)
    (tmp_path / "rows.csv").unlink()
    results = command_json("retune", "run", "--out", "new", "--set", "costs.false_negative=1", cwd=tmp_path)
    before = selector.load(tmp_path / "run").out_of_fold
    assert results["retuned"]["old_cost"] == pytest.approx((before.truth != before.decision).mean())
    assert results["retuned"]["saving"]["low"] > 0 and "retune" in results["run"]["command"]
    assert "must stay as it is" in command("retune", "run", "--out", "run", cwd=tmp_path, status=2).stderr


def test_it_says_when_another_candidate_would_be_better():
    rng = np.random.default_rng(0)
    bad, luck = rng.random(2000) < 0.5, rng.random((2, 2000)) < 0.6
    rows = pd.DataFrame({"sure_bad": bad & luck[0], "sure_good": bad | ~luck[1], "y": np.where(bad, "bad", "good")})
    first = run(
        rows.astype({"sure_bad": int, "sure_good": int}),
        candidates={name: {"scores": name} for name in rows.columns[:2]},
    )
    retuned = first.retune("costs.false_negative=0.2")
    assert (first.model.name, retuned.model.name, retuned.winner) == ("sure_good", "sure_good", "sure_bad")
    assert "sure_bad would now be better than sure_good" in repr(retuned)


def test_a_searched_model_keeps_the_trial_that_was_fitted(rows):
    first = run(rows, candidates={"knn": {"search": {"n_neighbors": [1, 3, 9, 27, 81]}}}, search={"trials": 12})
    for miss in (0.2, 1, 30):
        assert (
            first.retune([f"costs.false_negative={miss}"]).results["ranking"][0]["params"]
            == first.results["ranking"][0]["params"]
        )


@pytest.mark.parametrize(
    ("override", "said"),
    [
        ("validation.folds=3", "keeps the fitted model"),
        ("costs.false_negative=2 * b", "needs the values of 'b'"),
        ("report.by=[kind]", "no segments by 'kind'"),
        ("costs.false_negativ=2", "false_negative"),
    ],
)
def test_what_it_cannot_do_is_said(rows, override, said):
    with pytest.raises(InputError, match=said):
        run(rows).retune([override])


def shifted(seed, size, shift):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"a": rng.normal(size=size).round(3), "b": rng.normal(size=size).round(3)})
    return rows.assign(y=drawn(rng, 2 * rows.a + rows.b - 3 + shift))


def test_recent_rows_mend_a_shift_and_evaluate_suggests_that(tmp_path):
    first = run(shifted(0, 1500, 0), candidates=BLEND, ship="mix")
    recent, fresh = shifted(1, 2000, 2.5), shifted(2, 20_000, 2.5)
    assert (
        "selector retune" in first.evaluate(recent)["advice"] and first.evaluate(shifted(3, 2000, 0))["advice"] is None
    )
    first.retune(data=recent, out=tmp_path)
    retuned = selector.load(tmp_path)
    found, (old, new) = retuned.results["retuned"], (each.evaluate(fresh)["cost"] for each in (first, retuned))
    assert found["old_cost"] == pytest.approx(first.evaluate(recent)["cost"])
    assert found["saving"]["low"] < old - new < found["saving"]["high"] and new < 0.7 * old
    assert retuned.model.predict_proba(fresh)[:, 1].mean() == pytest.approx((fresh.y == "bad").mean(), abs=0.02)
    assert "tuning_overlap" in [each["code"] for each in retuned.evaluate(recent)["warnings"]]
    again = retuned.retune("costs.false_negative=1")
    assert again.model.description.shipped.policy.blend == first.model.description.shipped.policy.blend
    overlapping = first.retune(data=shifted(0, 1500, 0))
    assert "training_overlap" in codes(overlapping) and "training_overlap" not in codes(overlapping.retune(data=recent))


def test_recent_rows_need_every_class():
    rows = make_rows(classes=3)
    with pytest.raises(InputError, match="fewer than two rows of class 'c2'"):
        run(rows, costs={"default": 1}).retune(data=rows[rows.y != "c2"])


def test_a_miss_on_the_holdout_is_not_forgotten(tmp_path):
    shifted(1, 600, 0).assign(a=lambda rows: -rows.a).to_csv(tmp_path / "later.csv", index=False)
    first = run(
        shifted(0, 1500, 0), constraints={"min_recall": 0.9}, validation={"holdout": str(tmp_path / "later.csv")}
    )
    assert "Missed on the holdout" in repr(first.retune()) and "no_holdout" in codes(
        first.retune("costs.false_negative=6")
    )


def test_an_archived_model_from_memory_is_retuned_into_a_folder(rows, tmp_path):
    candidates = {"scaled": {"model": "logistic", "steps": [{"step": "sklearn.preprocessing.StandardScaler"}]}}
    retuned = run(rows, candidates=candidates).retune("costs.false_negative=2", out=tmp_path)
    pd.testing.assert_frame_equal(selector.load(tmp_path).model.decide(rows), retuned.model.decide(rows))


def test_a_version_1_folder_is_retuned_as_far_as_it_goes(tmp_path):
    old, rows = selector.load(shutil.copytree(VERSION_1 / "run", tmp_path / "old")), pd.read_csv(VERSION_1 / "rows.csv")
    with pytest.raises(InputError, match="values of 'amount', but format version 1 kept no column"):
        old.retune(["costs.false_positive=2"])
    for name, options in {"flat": {"overrides": ["costs.false_negative=3"]}, "recent": {"data": rows}}.items():
        old.retune(**options, out=tmp_path / name)
        new = selector.load(tmp_path / name)
        assert (
            new.results["format_version"] == 2 and new.model.name == "mix" and len(new.model.decide(rows)) == len(rows)
        )
    card = next(row for row in selector.load(tmp_path / "flat").results["ranking"] if row["name"] == "today")
    assert card["confusion"] == next(row for row in old.results["ranking"] if row["name"] == "today")["confusion"]


def test_a_few_lucky_flags_are_no_sure_saving_where_a_false_alarm_is_dear():
    """16 of 16 leaves room for one false alarm in six, and one in ten undoes the gain."""
    scores = np.repeat([0.1, 0.6, 0.9], [1000, 16, 200])
    rows = pd.DataFrame({"score": scores, "y": np.where(scores > 0.5, "bad", "good")}).sample(frac=1, random_state=0)
    settings = {"candidates": {"score": {"scores": "score"}}, "threshold": {"fixed": 0.8}}
    for alarm, is_sure in ((9, False), (1, True)):
        old = run(rows, costs={"false_negative": 1, "false_positive": alarm}, **settings)
        new = old.retune(["threshold.fixed=0.5"])
        assert new.results["retuned"]["saving"]["value"] == pytest.approx(16 / len(rows))
        assert (new.results["retuned"]["saving"]["low"] > 0) == is_sure
        assert (selector.compare(old, new)["runs"][1]["interval"][1] < 0) == is_sure
