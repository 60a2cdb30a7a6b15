"""selector's search against a plain Optuna study: the same space and number of trials, both on every core.

python -m experiments.search TASK... --data DIR [--guides smoothed raw log_loss] [--no-peer]
"""

import argparse
import time
from pathlib import Path

import optuna
from joblib import parallel_config
from lightgbm import LGBMClassifier
from sklearn.model_selection import TunedThresholdClassifierCV, cross_val_score

import selector
from experiments import peers
from experiments.common import paired_table, split_task
from selector.learners.catalogue import CATALOGUE

TRIALS = 50
SPACE = CATALOGUE["lightgbm"].space


def plain_optuna(split, seed):
    """Searches by log loss, which needs no nested threshold, and tunes the threshold of the best trial."""
    (features, truth), costs = split.binary(split.train), split.config["costs"]

    def model(params):
        return peers.encoded(features, LGBMClassifier(**params, n_jobs=1, verbose=-1, random_state=0))

    def objective(trial):
        params = {
            name: (trial.suggest_int if isinstance(each["low"], int) else trial.suggest_float)(name, **each)
            for name, each in SPACE.items()
        }
        return cross_val_score(model(params), features, truth, scoring="neg_log_loss", cv=peers.FOLDS, n_jobs=-1).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    scorer = peers.cost_scorer(costs["false_negative"], costs["false_positive"])
    with parallel_config("loky", inner_max_num_threads=1):
        study.optimize(objective, TRIALS)
        best = TunedThresholdClassifierCV(model(study.best_params), scoring=scorer, n_jobs=-1).fit(features, truth)
    return best.predict(split.binary(split.test)[0])


def ours(split, seed, guide):
    settings = {"candidates": {"lightgbm": {"search": "auto"}}, "search": {"trials": TRIALS, "guide": guide}}
    return split.flags(selector.run(split.config | settings | {"validation": {"seed": seed}}, split.train).model)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--data", type=Path, default=Path("configs/data"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--guides", nargs="+", default=[None], help="default: selector's own")
    parser.add_argument("--no-peer", action="store_true")
    given = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sides = {guide or "selector": (ours, guide) for guide in given.guides}
    sides |= {} if given.no_peer else {"optuna": (plain_optuna,)}
    records = []
    for task in given.tasks:
        for seed in range(given.seeds):
            split, record = split_task(task, given.data, seed), {"task": task.stem, "seed": seed}
            for name, (search, *arguments) in sides.items():
                started = time.perf_counter()
                record[name] = split.normalised_cost(search(split, seed, *arguments))
                record[f"{name}_seconds"] = time.perf_counter() - started
            records.append(record)
    print(paired_table(records, next(iter(sides)), list(sides)[-1]))


if __name__ == "__main__":
    main()
