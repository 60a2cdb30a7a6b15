"""Rules under constraints: their cost, their confidence, and the time that they take.

python -m experiments.decisions optimum|confidence|speed
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from scipy.special import expit

import selector
from experiments.optimum import CASES, Known

RUNS, POSITIVES, NEGATIVES, FRESH = 200, 150, 1350, 50_000


def optimum():
    """The stored rule's expected cost over that of the linear program."""
    print("| Constraints | Labels without noise | Excess | 100,000 drawn labels | Excess |")
    for case in CASES:
        found = []
        for seed in range(3):
            known = Known.of(case, 10_000, seed)
            lowest = known.optimum()[0]
            exact = selector.run(known.config(weighted=True), known.with_every_label())
            # The same rows ten times over, each with a label of its own.
            many = Known(known.actions, known.constraints, np.tile(known.chances, (10, 1)), np.tile(known.amounts, 10))
            drawn = selector.run(known.config(weighted=False), many.with_drawn_labels(seed))
            outcomes = [known.outcome(each.model.predict(known.table())) for each in (exact, drawn)]
            found.append([figure for cost, excess in outcomes for figure in (cost / lowest - 1, excess)])
        cells = np.max(found, axis=0)
        print(f"| {case} | {cells[0]:+.2%} | {cells[1]:.4f} | {cells[2]:+.2%} | {cells[3]:.4f} |", flush=True)


def draw(rng, positives, negatives):
    truth = np.repeat([1, 0], [positives, negatives])
    rows = pd.DataFrame(rng.normal(size=(len(truth), 5)) + np.outer(truth, [1.0, 0.8, 0.5, 0, 0])).add_prefix("x")
    return rows.assign(y=truth).sample(frac=1, random_state=rng, ignore_index=True)


def mapie_threshold(scores, truth, method):
    from mapie.risk_control import BinaryClassificationController

    controller = BinaryClassificationController(
        lambda values: np.column_stack([1 - values, values]),
        "recall",
        target_level=0.9,
        confidence_level=0.9,
        list_predict_params=np.linspace(0, 0.5, 501),
        fwer_method=method,
    )
    controller.calibrate(scores, truth)
    return controller.valid_predict_params.max(initial=0.0)


def confidence():
    """True recall under min_recall 0.9, by 50,000 new positives."""
    recalls, chances = {}, []
    for seed in range(RUNS):
        rng = np.random.default_rng(seed)
        rows, fresh = draw(rng, POSITIVES, NEGATIVES), draw(rng, FRESH, 0)
        rows["score"], fresh["score"] = (expit(each.x0 + 0.8 * each.x1 + 0.5 * each.x2 - 3.1) for each in (rows, fresh))
        sure = {"min_recall": 0.9, "confidence": 0.9}
        jobs = {
            "outside scores": ({"given": {"scores": "score"}}, sure),
            "logistic": ({"logistic": {}}, sure),
            "best of three models": ({"logistic": {}, "lightgbm_small": {}, "naive_bayes": {}}, sure),
            "outside scores, no confidence": ({"given": {"scores": "score"}}, {"min_recall": 0.9}),
        }
        for name, (candidates, constraints) in jobs.items():
            config = {
                "data": {"target": "y", "drop": [] if "given" in candidates else ["score"]},
                "costs": {"false_negative": 1, "false_positive": 1},
                "constraints": constraints,
                "candidates": candidates,
                "execution": {"workers": 0},
            }
            result = selector.run(config, rows)
            recalls.setdefault(name, []).append(result.model.predict(fresh).mean())
        chances.append(result.results["ranking"][0]["constraints"][0]["chance"])
        for method in ("bonferroni_holm", "fixed_sequence"):
            threshold = mapie_threshold(rows.score.to_numpy(), rows.y.to_numpy(), method)
            recalls.setdefault(f"MAPIE, {method}", []).append((fresh.score >= threshold).mean())
    print("| Rule | Runs with recall of 0.9 or more | Mean recall |")
    for name, found in recalls.items():
        print(f"| {name} | {np.mean(np.array(found) >= 0.9):.1%} | {np.mean(found):.4f} |")
    print(f"Without confidence, the stated chance was {np.mean(chances):.1%} on average.")


def speed():
    """What each further candidate adds to a run on 200,000 rows with five actions and three constraints."""
    known = Known.of("five actions, three limits", 200_000, 0)
    rows, config, seconds = known.with_drawn_labels(0), known.config(weighted=False), {}
    noise = np.random.default_rng(2).normal(0, 0.5, (5, len(rows)))
    rows = rows.assign(**{f"s{n}": expit(np.log(rows.bad / rows.good) + each) for n, each in enumerate(noise)})
    for count in (1, 1, 5):  # the first run pays for the imports
        started = time.perf_counter()
        selector.run(config | {"candidates": {f"s{n}": {"scores": f"s{n}"} for n in range(count)}}, rows)
        seconds[count] = time.perf_counter() - started
    print(f"One candidate: {seconds[1]:.1f} s. Each further one: {(seconds[5] - seconds[1]) / 4:.1f} s.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    {"optimum": optimum, "confidence": confidence, "speed": speed}[sys.argv[1]]()
