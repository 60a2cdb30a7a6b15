"""Whether the corrected estimate tells the truth, by simulation.

python -m experiments.honesty [--runs 200] [--only NAME]
"""

import argparse
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, parallel_config

import selector

CANDIDATES = {
    "logistic": {},
    "ridge_logistic": {},
    "naive_bayes": {},
    "knn": {"params": {"n_neighbors": 25, "algorithm": "brute"}},
    "tree": {"model": "decision_tree", "params": {"max_depth": 4}},
    "boosted": {"model": "lightgbm", "params": {"n_estimators": 30, "num_leaves": 4}},
}
TWO = {name: CANDIDATES[name] for name in ("logistic", "boosted")}
AMOUNT = {"column": "amount"}
SEARCHED = {"logistic": {}, "tree": {"model": "decision_tree", "search": "auto"}}


def draw(rng, rows, intercept, signal):
    """Rows, and each one's true probability of being positive."""
    x = rng.normal(size=(rows, 6))
    chance = 1 / (1 + np.exp(-(intercept + signal * (1.2 * x[:, 0] - 0.8 * x[:, 1] + 0.6 * x[:, 2] * x[:, 3]))))
    return pd.DataFrame(x, columns=list("abcdef")).assign(y=(rng.random(rows) < chance).astype(int)), chance


def run(rows, miss, candidates, alarm=1):
    warnings.filterwarnings("ignore", category=selector.SelectorWarning)
    config = {"data": {"target": "y"}, "costs": {"false_negative": miss, "false_positive": alarm}}
    return selector.run(
        config | {"candidates": candidates, "execution": {"workers": 0}, "search": {"trials": 20}}, rows
    )


def coverage(seed, rows, intercept, miss, positives=None, candidates=CANDIDATES):
    rng = np.random.default_rng(seed)
    while (sample := draw(rng, rows, intercept, 1)[0]).y.sum() != positives and positives:
        pass
    result = run(sample, miss, candidates)
    fresh, chance = draw(rng, 30_000, intercept, 1)
    true_cost = np.where(result.model.predict(fresh) == 1, 1 - chance, miss * chance).mean()
    return result.results["estimate"] | {"true": true_cost}


def heavy_tails(seed, rows, known):
    """A miss costs a log-normal amount with sigma 2. Unless it is `known` when deciding, negatives lack it."""
    rng = np.random.default_rng(seed)

    def priced(size):
        table, chance = draw(rng, size, -2.0, 1)
        return table.assign(amount=rng.lognormal(2, 2, size).round(2) + 0.01), chance

    sample, (fresh, chance) = priced(rows)[0], priced(100_000)
    result = run(sample if known else sample.assign(amount=sample.amount.where(sample.y == 1)), AMOUNT, TWO, alarm=10)
    amounts = fresh.amount if known else np.exp(2 + 2**2 / 2)
    true_cost = np.where(result.model.predict(fresh) == 1, 10 * (1 - chance), amounts * chance).mean()
    return result.results["estimate"] | {"true": true_cost}


def on_noise(seed, rows, candidates):
    """A miss costs 4 and a fifth of the rows are positive, so both constants tie: the easiest case to flatter."""
    results = run(draw(np.random.default_rng(seed), rows, np.log(1 / 4), 0)[0], 4, candidates).results
    return {
        "claimed savings": results["estimate"]["savings"],
        "uncorrected savings": results["ranking"][0]["savings"],
        "claims to beat the constant": results["versus_constant"]["beaten"],
    }


def summary(runs):
    if "true" not in runs:
        return runs.mean().to_dict()
    errors = runs["value"] - runs["true"]
    return {
        "coverage": ((runs["low"] <= runs["true"]) & (runs["true"] <= runs["high"])).mean(),
        "width over the errors' 95% range": (runs["high"] - runs["low"]).mean()
        / np.ptp(errors.quantile([0.025, 0.975])),
        "mean error": errors.mean(),
    }


STUDIES = {"ample positives": (coverage, 1000, -1.3, 4), "12 positives": (coverage, 300, -4.1, 20, 12)}
for size in (3000, 1000):
    STUDIES[f"heavy tails, {size} rows"] = (heavy_tails, size, True)
    STUDIES[f"heavy tails, {size} rows, known afterwards"] = (heavy_tails, size, False)
for size in (1000, 300, 100):
    STUDIES[f"noise, {size} rows"] = (on_noise, size, CANDIDATES)
    STUDIES[f"noise, {size} rows, searched"] = (on_noise, size, SEARCHED)
STUDIES["the defaults, 1,500 rows"] = (coverage, 1500, -1.3, 4, None, {})
STUDIES["the defaults on noise, 1,500 rows"] = (on_noise, 1500, {})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--only", default="", help="run the studies whose name holds this text")
    given = parser.parse_args()
    for name, (study, *arguments) in STUDIES.items():
        if given.only in name:
            with parallel_config("loky", inner_max_num_threads=1):
                runs = pd.DataFrame(Parallel(-1)(delayed(study)(seed, *arguments) for seed in range(given.runs)))
            print(f"{name}: " + "; ".join(f"{key} {value:.3f}" for key, value in summary(runs).items()), flush=True)


if __name__ == "__main__":
    main()
