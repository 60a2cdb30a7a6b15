"""Formulas for costs and prices."""

import random

import numpy as np
import pytest

import selector
from selector import InputError
from selector.core.formulas import parse_formula
from tests.support import by_name, make_rows, run

COLUMNS = {"a": np.array([1.5, -2.0, 0.25]), "b c": np.array([3.0, 0.5, -1.0])}


def random_formula(rng, depth):
    """As selector reads it, and as Python does."""
    if depth == 0:
        return rng.choice([("a", "a"), ("`b c`", "b"), ("2", "2.0"), (".5", ".5"), ("1e1", "1e1")])
    (left, first), (right, second), (last, third) = (random_formula(rng, rng.randrange(depth)) for _ in range(3))
    sign, test = rng.choice("+-*"), rng.choice(["<", "<=", ">", ">=", "==", "!="])
    return rng.choice(
        [
            (f"{left} {sign} {right}", f"{first} {sign} {second}"),
            (f"-({left}) / 4", f"-({first}) / 4"),
            (f"MIN({left}, {right},{last})", f"min({first}, {second}, {third})"),
            (f"max({left}, abs({right}))", f"max({first}, abs({second}))"),
            (f"({left} {test} {right})", f"float({first} {test} {second})"),
            (f"where({left} > 0, {right}, {last})", f"({second} if {first} > 0 else {third})"),
        ]
    )


def test_random_formulas_agree_with_python():
    rng = random.Random(0)
    for _ in range(300):
        formula, in_python = random_formula(rng, 4)
        expected = [eval(in_python, {"a": a, "b": b}) for a, b in zip(*COLUMNS.values(), strict=True)]
        assert parse_formula(formula).evaluate(COLUMNS) + np.zeros(3) == pytest.approx(expected), formula


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (
            "amount * (1 - recovry)",
            r"character 15: there is no column or assumption 'recovry'\. Did you mean 'recovery'",
        ),
        ("loan amount * 2", r"character 6.*Did you mean `loan amount`"),
        ("late-fee * 2", r"character 1.*Did you mean `late-fee`"),
        ("amount ^ 2", r"character 8.*no powers"),
        ("5% * amount", r"character 2.*0\.05"),
        ("1,200", r"character 2.*1200\.5"),
        ("2 amount", r"character 3.*Is a \* missing"),
        ("mx(amount, 5)", r"character 1.*Did you mean max"),
        ("where(amount > 5, 1)", r"takes 3 values, found 2"),
        ("max(5, amount", r"character 4.*never closed"),
        ("1 < amount < 5", r"character 12.*multiply them"),
        ("amount +", r"character 9.*the formula ends"),
        ("__import__('os').system('true')", r"no function '__import__'"),
        ("amount.__class__", r"no column or assumption"),
        ("(" * 500 + "1" + ")" * 500, r"limit of 20 levels"),
    ],
    ids=range(15),
)
def test_a_slip_gets_its_place_a_fix_and_what_is_allowed(formula, message):
    rows = priced().assign(**{"loan amount": 1, "late-fee": 2})
    with pytest.raises(InputError, match=rf"costs\.false_negative: .*{message}.*A formula has numbers"):
        run(rows, costs={"assumptions": {"recovery": 0.4}, "false_negative": formula, "false_positive": 1})


def priced(size=400, seed=0):
    return make_rows(size, seed).assign(amount=np.random.default_rng(seed).lognormal(3, 1, size).round(2))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("1 / (amount > 1e9)", r"row 0, column 'amount'.*gives inf"),
        ("1 / (2 - 2)", "divide by zero"),
        ('where(kind == "baar", 1, 2)', "no row has 'baar'.*Did you mean 'bar'"),
        ("kind * 2", "a cost must be a number"),
    ],
)
def test_a_formula_that_gives_no_number_names_the_cause(formula, message):
    with pytest.raises(InputError, match=message):
        run(priced(), costs={"false_negative": formula, "false_positive": 1})


def test_a_formula_gives_what_the_prepared_column_gives(tmp_path):
    def prepared(rows):
        return rows.assign(miss=rows.amount * (1 - 0.4) + 25, alarm=np.where(rows.kind == "bar", 9, 4) * 1.0)

    formulas = {"false_negative": "amount * (1 - recovery) + 25", "false_positive": 'where(kind == "Bar", 9, 4)'}
    columns = {"false_negative": {"column": "miss"}, "false_positive": {"column": "alarm"}}
    run(priced(), tmp_path, costs=formulas | {"assumptions": {"recovery": 0.4}})
    found, expected = selector.load(tmp_path), run(prepared(priced()), costs=columns, data={"drop": ["miss", "alarm"]})
    assert found.results["estimate"] == expected.results["estimate"]
    new = priced(200, 1)
    assert found.model.decide(new).equals(expected.model.decide(prepared(new)))
    assert found.evaluate(new)["cost"] == expected.evaluate(prepared(new))["cost"]


@pytest.mark.parametrize("classes", [2, 3])
def test_what_an_error_in_an_assumption_costs_agrees_with_running_again(classes):
    rows = make_rows(3000, classes=classes).assign(amount=priced(3000).amount)
    dear = "bad" if classes == 2 else "c2"

    def with_share(share):
        costs = {"assumptions": {"lost": share}, "default": 4, "actual": {dear: {"default": "lost * amount"}}}
        data = {"positive": "bad"} if classes == 2 else {}
        return run(rows, costs=costs, data=data, candidates={"logistic": {}, "decision_tree": {}})

    stated = with_share(0.5)
    (found,), held_out = stated.results["assumptions"], stated.out_of_fold
    missed = (held_out.truth == dear) & (held_out.decision != dear)
    for error in found["errors"]:
        assert error["cost"] == pytest.approx((held_out.cost * np.where(missed, error["value"] / 0.5, 1)).mean())
        assert 0 < error["regret"] < 0.02 * error["cost"]
    assert [error["value"] for error in found["errors"]] == [0.4, 0.6]
    assert (found["holds_from"], found["holds_to"], set(found["leaders"])) == (0.125, 1, {"logistic"})
    assert found["costs"][0] == pytest.approx(by_name(with_share(0.125))["logistic"]["cost"], rel=0.04)


def test_the_range_of_an_assumption_ends_where_another_candidate_takes_over():
    """One rule is wary and one is lax, so which is cheaper turns at a price that can be worked out."""
    rows = make_rows(2000)
    rows = rows.assign(wary=np.where(rows.a > -0.3, "bad", "good"), lax=np.where(rows.a > 1, "bad", "good"))
    is_bad = rows.y == "bad"
    alarms, misses = (
        [np.mean((rows[name] != rows.y) & kind) for name in ("wary", "lax")] for kind in (~is_bad, is_bad)
    )
    turning = (alarms[0] - alarms[1]) / (misses[1] - misses[0])
    costs = {"assumptions": {"miss": 1.7 * turning}, "false_negative": "miss", "false_positive": 1}
    (found,) = run(rows, costs=costs, candidates={name: {"labels": name} for name in ("wary", "lax")}).results[
        "assumptions"
    ]
    assert found["leaders"] == ["wary" if value > turning else "lax" for value in found["values"]]
    assert turning < found["holds_from"] < 1.2 * turning


def test_an_assumption_that_no_formula_uses_is_pointed_out():
    costs = {"assumptions": {"recovry": 0.5}, "false_negative": 5, "false_positive": 1}
    assert [each["code"] for each in run(make_rows(), costs=costs).results["warnings"]] == ["unused_assumption"]
