"""Whether the promised interval covers the cost on fresh rows, on tables that mislead cross-validation.

python -m experiments.promises [--tables 35] [--only KIND...]
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config

import selector
from experiments.tables import TRAITS, make_case

MIXES = [
    ("entities", "time"),
    ("entities", "leak"),
    ("time", "leak"),
    ("leak", "repeats"),
    ("entities", "time", "leak"),
]
KINDS = {"clean": [()], **{trait: [(trait,)] for trait in TRAITS}, "mixed": MIXES}


def measure(kind, seed, overrides):
    traits = KINDS[kind][seed % len(KINDS[kind])]
    case = make_case(seed, traits)
    config = {"data": {"target": "y"}, "costs": {"false_negative": case.miss, "false_positive": 1}}
    started = time.process_time()
    result = selector.run(config | {"execution": {"workers": 0}}, case.train, overrides=overrides)
    seconds = time.process_time() - started
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # fresh rows have new ids and blank leaks
        flags = result.model.predict(case.fresh) == 1
    cost = np.where(flags, 1 - case.chance, case.miss * case.chance).mean()
    constant = min(case.miss * case.chance.mean(), 1 - case.chance.mean())
    estimate = result.results["estimate"]
    return {
        "kind": kind,
        "seed": seed,
        "covered": estimate["low"] <= cost <= estimate["high"],
        "flattered": cost > estimate["high"],
        "promised": estimate["value"] / constant,
        "fresh": cost / constant,
        "width": (estimate["high"] - estimate["low"]) / constant,
        "cpu": seconds,
        "traits": "+".join(traits),
        "left out": result.results["data"]["left_out"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=35, help="of each kind")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--set", action="append", default=[], help="a config override for selector")
    parser.add_argument("--out", type=Path, help="a CSV file for the figures of each table")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.tables)
    with parallel_config("loky", inner_max_num_threads=1):
        runs = pd.DataFrame(
            Parallel(-1)(delayed(measure)(kind, seed, given.set) for kind in given.only for seed in seeds)
        )
    if given.out:
        runs.to_csv(given.out, index=False)
    print("Costs are over that of the best constant decision on the fresh rows.")
    print(runs.drop(columns="seed").groupby("kind", sort=False).mean(numeric_only=True).round(3).to_string())


if __name__ == "__main__":
    main()
