"""Test cost of selector's defaults on a folder of tasks, beside other ways of deciding.

python -m experiments.costs peers experiments/tasks/suite --data DIR
"""

import argparse
import time
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed, parallel_config

import selector
from experiments import peers
from experiments.common import MOST_ROWS, paired_table, split_task

SINGLE_MODELS = ("ridge_logistic", "spline_logistic", "entropy_forest", "lightgbm_small", "lightgbm_pairs")


def run(split, overrides, **changes):
    """In this process and on one thread, so that CPU time is comparable."""
    return selector.run(split.config | changes | {"execution": {"workers": 0}}, split.train, overrides=overrides)


def timed(work):
    started = time.process_time()
    return work(), time.process_time() - started


def alone(split, overrides):
    result, seconds = timed(lambda: run(split, overrides))
    return {
        "selector": split.normalised_cost(split.flags(result.model)),
        "constant": 1.0,
        "smoothed": split.normalised_cost(split.soft_flags(result.model)),
        "selector_cpu": seconds,
    }


def as_evaluated(split, overrides):
    """For any kind of costs: the cost a row that `evaluate` finds, beside the promised one."""
    result, seconds = timed(lambda: run(split, overrides))
    cost = result.evaluate(split.test)["cost"]
    return {"test_cost": cost, "promised": result.results["estimate"]["cost"], "selector_cpu": seconds}


def against_tf_idf(split, overrides):
    (texts, truth), test = split.binary(split.train), split.binary(split.test)[0]
    miss, alarm = (split.config["costs"][name] for name in ("false_negative", "false_positive"))
    tuned, seconds = timed(lambda: peers.tuned_on_text(texts.iloc[:, 0], truth, miss, alarm))
    ours = alone(split, overrides)
    return {
        "selector": ours["selector"],
        "sklearn": split.normalised_cost(tuned.predict(test.iloc[:, 0])),
        "selector_cpu": ours["selector_cpu"],
        "sklearn_cpu": seconds,
    }


def against_peers(split, overrides):
    (features, truth), test = split.binary(split.train), split.binary(split.test)[0]
    costs = split.config["costs"]
    tuned, seconds = timed(lambda: peers.tuned(features, truth, costs["false_negative"], costs["false_positive"]))
    ours = alone(split, overrides)
    return {
        "selector": ours["selector"],
        "sklearn": split.normalised_cost(tuned.predict(test)),
        "accuracy_at_0.5": split.normalised_cost(peers.most_accurate(features, truth).predict(test)),
        "selector_cpu": ours["selector_cpu"],
        "sklearn_cpu": seconds,
    }


def under_min_recall(split, overrides):
    truth = split.binary(split.test)[1] == 1
    free, bound = run(split, overrides), run(split, overrides, constraints={"min_recall": 0.9})
    binds = free.results["ranking"][0]["recall"] < 0.9
    return {"test_recall": split.flags(bound.model)[truth].mean(), "asked": 0.9, "binds": float(binds)}


def against_likeliest_class(split, overrides):
    """The comparison is the default model whose most probable class is cheapest on the test rows themselves."""

    def cost(decided):
        return selector.confusion_metrics(split.test[split.target], decided, split.config["costs"])["cost"]

    likeliest = []
    for name in SINGLE_MODELS:
        model = run(split, overrides, candidates={name: {}}).model
        raw = model.apply(model.table(split.test)).decisions.scores
        likeliest.append(cost(np.array(model.classes)[raw.argmax(1)]))
    features = split.train.drop(columns=split.target)
    likeliest += [
        cost(each.fit(features, split.train[split.target]).predict(split.test))
        for each in peers.default_models(features)
    ]
    return {"selector": cost(run(split, overrides).model.predict(split.test)), "likeliest": min(likeliest)}


def against_mean_costs(split, overrides):
    columns = {cell: amount["column"] for cell, amount in split.config["costs"].items()}
    truth = split.test[split.target].to_numpy() == 1

    def cost(result):
        flags, cells = result.model.predict(split.test) == 1, {cell: split.test[name] for cell, name in columns.items()}
        if_positive = np.where(flags, cells["true_positive"], cells["false_negative"])
        return np.where(truth, if_positive, np.where(flags, cells["false_positive"], cells["true_negative"])).mean()

    means = {cell: split.train[name].mean() for cell, name in columns.items()}
    flat = run(split, overrides, costs=means, data=split.config["data"] | {"drop": list(columns.values())})
    return {"per_row": cost(run(split, overrides)), "mean_costs": cost(flat)}


STUDIES = {
    "peers": against_peers,
    "alone": alone,
    "evaluated": as_evaluated,
    "text": against_tf_idf,
    "recall": under_min_recall,
    "matrix": against_likeliest_class,
    "rows": against_mean_costs,
}


def measure(study, task, seed, given):
    return STUDIES[study](split_task(task, given.data, seed, given.rows), given.set) | {"task": task.stem, "seed": seed}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("tasks", type=Path, help="a task file, or a folder of them")
    parser.add_argument("--data", type=Path, default=Path("configs/data"), help="the folder of the tasks' data files")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=MOST_ROWS, help="the most to train on")
    parser.add_argument("--set", action="append", default=[], help="a config override for selector")
    given = parser.parse_args()
    tasks = sorted(given.tasks.glob("*.yaml")) if given.tasks.is_dir() else [given.tasks]
    with parallel_config("loky", inner_max_num_threads=1):
        records = Parallel(-1)(
            delayed(measure)(given.study, task, seed, given) for task in tasks for seed in range(given.seeds)
        )
    print(paired_table(records, *list(records[0])[:2]))


if __name__ == "__main__":
    main()
