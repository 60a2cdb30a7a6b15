"""What the verdict says must follow from the results, whatever the run."""

import re

import numpy as np
import pandas as pd
import pytest

from selector.report.words import whole_rows
from tests.report.runs import KINDS
from tests.support import by_name, drawn, make_rows, run

AMOUNT = r"(-?[\d,]+(?:\.\d+)?)"


def random_run(seed):
    rng = np.random.default_rng(seed)
    size, signal = rng.choice([120, 400, 1500]), rng.normal(size=1500) * rng.choice([0, 0.5, 2, 9])
    scores = {f"s{n}": signal[:size] + rng.normal(0, rng.choice([0.3, 1, 4]), size) for n in range(rng.integers(1, 5))}
    rows, scale = pd.DataFrame(scores).assign(y=drawn(rng, signal[:size] - 1)), 10.0 ** rng.integers(-2, 5)
    costs = {"false_negative": scale * rng.choice([0.5, 3, 9]), "false_positive": scale}
    options = [
        {},
        {"costs": costs | {"review": 0.3 * costs["false_negative"] / 4}},
        {"costs": costs | {"true_negative": -scale / 2}},
        {"constraints": {"min_recall": 0.9}, "validation": {"holdout": 0.25}},
        {"incumbent": "s0"},
        {"ship": "s0", "validation": {"repeats": 3}},
        {"costs": None, "rank_by": "f1"},
        {"report": {"unit": "EUR", "volume": 20_000, "per": "week"}},
    ]
    return run(rows, candidates={name: {"scores": name} for name in scores}, **{"costs": costs} | options[seed % 8])


def found(pattern, text):
    match = re.search(pattern.replace("#", AMOUNT), text)
    return match and [float(each.replace(",", "")) for each in match.groups()]


@pytest.mark.parametrize("seed", range(96))
def test_the_verdict_never_contradicts_the_results(seed):
    result = random_run(seed)
    results, text = result.results, repr(result)
    estimate, stored = results["estimate"], by_name(result)[results["shipped"]]
    gain = results["versus_incumbent"] or results["versus_constant"]
    has_caution = any(each["serious"] and each["code"] != "holdout_constraint_missed" for each in results["warnings"])
    is_by_cost = results["rank_by"] == "cost"

    if used := re.search(r"^(?:Use|Keep) (\w+)", text, re.M):
        assert used[1] == results["shipped"] and not has_caution and stored["feasible"]
    assert ("clearly ahead" in text) <= (results["clearly_ahead"] and len(results["ranking"]) > 1)
    assert ("cannot tell" in text) <= (not results["clearly_ahead"])
    assert ("may be no" in text) == (gain["low"] <= 1e-12 and gain["high"] >= 0 and not gain["beaten"])
    assert ("for review" in text) == ("review" in results["actions"])
    missed = results["holdout"] and not all(each["met"] for each in results["holdout"]["constraints"])
    assert bool(missed) == ("Missed on the holdout" in text.partition("\nExpect")[0])

    saving = found("at #, that saves #", text)
    assert bool(saving) == (is_by_cost and gain["beaten"] and not has_caution)
    if not is_by_cost:
        assert not re.search(
            "cost(?!-selector)|sav|money", text + result.report("md").partition("## Warnings")[0], re.I
        )
        return
    expected, low, high = found(r"Expect a cost of #.*likely # to #", text)
    assert low <= expected <= high and expected == pytest.approx(estimate["cost"], rel=0.006, abs=1e-12)
    if saving:
        assert saving[0] - expected == pytest.approx(saving[1]) and saving[1] == pytest.approx(
            gain["value"], abs=0.011 * abs(expected) + 0.01 * saving[1]
        )
    measured, allowance, _ = found(r"measured # .* so # is added, which makes #", text) or (expected, 0, 0)
    assert measured + allowance == pytest.approx(expected) and measured == pytest.approx(
        stored["cost"], abs=0.006 * abs(expected)
    )
    if period := found(r"That costs # EUR", text):
        assert period[0] == pytest.approx(20_000 * expected, rel=0.006)


def test_no_saving_is_advertised_beside_a_leak():
    result = KINDS["leak"](None)
    assert result.results["estimate"]["savings"] > 0.9
    assert not any(
        re.search(r"saves \d|Savings|which is \d+%", each)
        for each in (repr(result), result.report("md"), result.report())
    )


def test_one_candidate_has_no_rivals_and_a_label_does_not_garble_a_sentence():
    rows = make_rows()
    result = run(rows.assign(y=(rows.y == "bad").astype(int)), data={"positive": 1})
    assert "the chance that y is “1”" in repr(result) and "deciding “1” for every row" in repr(result)
    assert not re.search(
        r"P\(best\)|cheapest|Best here|cannot tell|clearly ahead", result.report("md") + result.report()
    )


def test_rounded_cells_still_add_up():
    assert whole_rows([[10.4, 10.3, 10.3], [0.5, 999.5, 0]]) == [["11", "10", "10"], ["1", "999", "0"]]
