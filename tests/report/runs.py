"""Runs of every kind, for the tests of the report."""

import numpy as np

from tests.support import make_rows, run

NAMES = ["<script>alert(1)</script>", "[red]", "$5 | $6", "=1+1"]
TWO = {"logistic": {}, "naive_bayes": {}}
ACTIONS = {
    "assumptions": {"lost": 0.8},
    "actions": {
        "approve": {"good": 0, "bad": "lost * amount"},
        "verify": {"default": 1.5},
        "block": {"good": 6, "bad": 0},
    },
}


def hostile_run(out=None):
    rows = make_rows().rename(columns={"a": "</svg><img src=x onerror=alert(1)>"})
    rows["y"] = rows.y.map({"bad": "<script>", "good": "[red]\x1b[2J"})
    rows["kind"] = rows.kind.replace("bar", "'><img src=x>")
    models = [{"model": name} for name in ("logistic", "naive_bayes", "knn", "decision_tree")]
    models[3]["search"] = "auto"
    settings = {"candidates": dict(zip(NAMES, models, strict=True)), "search": {"trials": 6}, "report": {"by": "kind"}}
    return run(rows, out, data={"positive": "<script>"}, **settings)


def with_amounts(size=600, seed=0):
    return make_rows(size, seed).assign(amount=np.random.default_rng(seed).lognormal(2, 0.7, size).round(2))


def of_fifty(out=None):
    rows, rng = make_rows(300), np.random.default_rng(0)
    scores = {f"the_score_of_vendor_{n}": rows.a + rng.normal(0, 0.2 + n / 25, 300) for n in range(50)}
    return run(
        rows.assign(**scores),
        out,
        candidates={name: {"scores": name} for name in scores},
        threshold={"tuner": "formula"},
    )


MILLIONS = {"false_negative": 4e6, "false_positive": 1e6}
KINDS = {
    "hostile": hostile_run,
    "two classes": lambda out: run(make_rows(), out, candidates=TWO, validation={"repeats": 3}),
    "holdout": lambda out: run(
        make_rows(900),
        out,
        costs=MILLIONS,
        constraints={"min_recall": 0.9},
        validation={"holdout": 0.2},
        report={"unit": "rupiah", "volume": 250_000, "per": "month", "by": ["b"]},
    ),
    "actions": lambda out: run(
        with_amounts(), out, candidates=TWO, costs=ACTIONS, constraints={"max_share": {"verify": 0.1}}
    ),
    "no costs": lambda out: run(make_rows(), out, costs=None, rank_by="f1"),
    "leak": lambda out: run(make_rows().assign(told=lambda rows: rows.y), out, data={"keep": ["told"]}),
    "ten classes": lambda out: run(
        make_rows(1500, classes=10), out, costs={"default": 1}, threshold={"tuner": "formula"}
    ),
    "thirty classes": lambda out: run(
        make_rows(1500, classes=30), out, costs={"default": 1}, threshold={"tuner": "formula"}
    ),
    "fifty candidates": of_fifty,
}
