"""Times each feature on a small and a large table: as a whole command, and from Python with the imports done.

python -m experiments.features [NAME...] [--rows N...]
"""

import argparse
import json
import shutil
import sqlite3
import tempfile
import warnings
from contextlib import chdir, closing
from pathlib import Path

import numpy as np
import pandas as pd

import selector
from experiments.timing import COSTS, SELECTOR, best_time, remarks, seconds, synthetic

BASE = {
    "data": {"path": "orders.csv", "target": "y", "drop": ["remark", "weight"]},
    "costs": COSTS,
    "candidates": {"lightgbm": {}},
}
ACTIONS = {
    "assumptions": {"slips": 0.2},
    "actions": {
        "approve": {"0": 0, "1": "amount"},
        "verify": {"0": 2, "1": "2 + slips * amount"},
        "block": {"0": "10 + 0.05 * amount", "1": 0},
    },
}
BUDGET = {"max_share": {"verify": 0.1}, "budget": {"per_row": 0.5, "prices": {"verify": 2, "block": "0.02 * amount"}}}

# What each run changes in BASE.
RUNS = {
    "one model": {},
    "database": {"data": {"path": None, "sql": {"url": "sqlite:///orders.db", "query": "select * from orders"}}},
    "formula": {"costs": {"false_negative": "0.6 * amount + 25", "false_positive": "max(5, 0.08 * amount)"}},
    "actions, limits": {"costs": ACTIONS, "constraints": BUDGET},
    "confidence": {"constraints": {"min_recall": 0.9, "confidence": 0.9}},
    "weights": {"data": {"weight": "weight", "drop": ["remark"]}},
    "monotone": {"data": {"monotone": {"x0": "increasing"}}},
    "groups": {"validation": {"group": "customer"}},
    "time": {"validation": {"time": "placed"}},
    "segments": {"report": {"by": ["region", "amount", "placed"]}},
    "text": {"data": {"drop": ["weight"]}},
    "mlflow": {"mlflow": {"uri": "sqlite:///mlflow.db"}},
    "quick": {"candidates": None, "effort": "quick"},
    "standard": {"candidates": None},
}
# The command's arguments, and the same in Python, given the default portfolio's run and the rows.
AFTERWARDS = {
    "predict": ("predict blend orders.csv --out out.csv", lambda run, rows: run.model.decide(rows)),
    "reasons": (
        "predict blend orders.csv --out out.csv --reasons 3",
        lambda run, rows: run.model.decide(rows, reasons=3),
    ),
    "budget": (
        "predict blend orders.csv --out out.csv --budget 200",
        lambda run, rows: run.model.decide(rows, budget=200),
    ),
    "evaluate": ("evaluate blend orders.csv --by region", lambda run, rows: run.evaluate(rows, by="region")),
    "retune": (
        "retune blend --out run --set costs.false_negative=9",
        lambda run, _: run.retune(["costs.false_negative=9"]),
    ),
    "retune on rows": ("retune blend --out run --data orders.csv", lambda run, rows: run.retune(data=rows)),
    "compare": ("compare blend other", lambda *_: selector.compare("blend", "other")),
    "report": ("report blend --out out.html", lambda run, _: run.report()),
}


def orders(count):
    rng, rows = np.random.default_rng(3), synthetic(count, 12)
    return rows.assign(
        amount=rng.lognormal(3.5, 1, count).round(2),
        region=rng.choice(["north", "south", "east", "west", "abroad"], count),
        product=np.char.add("p", rng.zipf(1.5, count).clip(max=300).astype(str)),
        customer=rng.integers(count // 3, size=count),
        placed=(np.datetime64("2025-01-01") + rng.integers(700, size=count)).astype(str),
        weight=rng.integers(1, 4, count),
        remark=remarks(rows.y, 12),
    )


def config_with(changes):
    return BASE | changes | {"data": BASE["data"] | changes.get("data", {})}


def run_afresh(config):
    shutil.rmtree("run", ignore_errors=True)
    selector.run(config, out="run")


def timings(count, names):
    """Each feature's name, with the seconds of the command and of Python."""
    rows, runs = orders(count), 3 if count < 10_000 else 1
    rows.to_csv("orders.csv", index=False)
    with closing(sqlite3.connect("orders.db")) as database:
        rows.to_sql("orders", database, index=False)
    for name in filter(RUNS.__contains__, names):
        config = config_with(RUNS[name])
        Path("job.yaml").write_text(json.dumps(config))
        command = seconds([*SELECTOR, "run", "job.yaml", "--out", "run"], runs, clear="run")
        yield name, command, best_time(lambda config=config: run_afresh(config), runs)
    if later := list(filter(AFTERWARDS.__contains__, names)):
        prices = {"budget": {"prices": {"1": 1}}}
        run = selector.run(config_with({"candidates": None, "ship": "blend", "constraints": prices}), out="blend")
        run.retune(["costs.false_negative=3"], out="other")
    for name in later:
        words, call = AFTERWARDS[name]
        command = seconds([*SELECTOR, *words.split()], runs, clear="run")
        yield name, command, best_time(lambda call=call: call(run, rows), runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*RUNS, *AFTERWARDS])
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 200_000])
    given, found = parser.parse_args(), {}
    warnings.simplefilter("ignore", selector.SelectorWarning)
    for count in given.rows:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for name, command, python in timings(count, given.names):
                found.setdefault(name, {}).update({f"command {count:,}": command, f"Python {count:,}": python})
    print(pd.DataFrame(found).T.round(2).to_string())


if __name__ == "__main__":
    main()
