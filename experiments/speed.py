"""Times whole processes side by side.

python -m experiments.speed --data DIR [--only NAME...]
"""

import argparse
import json
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import selector
from experiments.common import TASKS, split_task
from experiments.timing import COSTS, SELECTOR, best_time, seconds, synthetic, write_job
from selector.config.source import open_config

THREE_MODELS = {name: {} for name in ("logistic", "random_forest", "hist_gradient_boosting")}
BARE_PREDICT = """
import pickle, sys, pandas as pd
model = pickle.load(open(sys.argv[1], "rb"))
p = model.predict_proba(pd.read_csv(sys.argv[2]))
flag = p[:, 1] >= 1 / 6
pd.DataFrame({"decision": flag.astype(int), "p_0": p[:, 0], "p_1": p[:, 1]}).to_csv(sys.argv[3], index=False)
"""


def main_job(folder, data):
    for name, runs in (("german_credit", 5), ("telco_churn", 3), ("bank_marketing", 1)):
        task = open_config(TASKS / "suite" / f"{name}.yaml").document
        about = task["data"] | {"path": str(data.resolve() / task["data"]["path"])}
        (folder / "job.yaml").write_text(json.dumps(task | {"data": about, "candidates": THREE_MODELS}))
        command = [*SELECTOR, "run", folder / "job.yaml", "--out", folder / "run"]
        ours = seconds(command, max(runs, 3), clear=folder / "run")
        again = seconds([*command, "--set", f"costs.false_negative={task['costs']['false_negative'] + 2}"], 1)
        refits = json.loads((folder / "run/results.json").read_text())["fits"]["computed"]
        api = f"import selector; selector.run({str(folder / 'job.yaml')!r}, out={str(folder / 'run')!r})"
        from_python = seconds([sys.executable, "-c", api], runs, clear=folder / "run")
        arguments = [about["path"], about["target"], about["positive"], *task["costs"].values()]
        peer, bare = (
            seconds([sys.executable, "-m", "experiments.peers", job, *arguments], runs) for job in ("nested", "bare")
        )
        yield (
            f"{name}: command {ours:.2f} s, Python {from_python:.2f} s, bare fits {bare:.2f} s, peer {peer:.2f} s "
            f"({peer / ours:.2f}x); rerun with a new cost {again:.2f} s, {refits} fold fits"
        )


def start_up(folder, _):
    (folder / "wrong.yaml").write_text("data: {path: x.csv, target: y}\ncosts: {false_negativ: 5}\n")
    yield f"--help: {seconds([*SELECTOR, '--help'], 5):.2f} s"
    yield f"config error: {seconds([*SELECTOR, 'run', folder / 'wrong.yaml'], 5, status=2):.2f} s"
    wrong = [*SELECTOR, "run", "configs/german_credit.yaml", "--set", "candidates.knn.params.n_neighbours=3"]
    yield f"misspelt model parameter: {seconds(wrong, 3, status=2):.2f} s"
    yield f"score: {seconds([*SELECTOR, 'score', 'configs/part_defects.yaml'], 5):.2f} s"


def sweep(*_):
    rng = np.random.default_rng(0)
    scores = rng.random(10_000_000)
    truth = rng.random(len(scores)) < scores**4
    ours, sort = (
        best_time(lambda: selector.tune_threshold(truth, scores, **COSTS)),
        best_time(lambda: np.argsort(scores)),
    )
    yield f"sweep of 10 million scores: {ours:.2f} s, argsort {sort:.2f} s ({ours / sort:.2f}x)"


def score_columns(folder, _):
    rows = synthetic(1_000_000, 20)
    rows.iloc[:, :20] = rows.iloc[:, :20].add(rows.y, axis=0) + np.random.default_rng(1).random((len(rows), 20)) / 1e4
    command = write_job(folder, rows, candidates={f"s{n}": {"scores": f"x{n}"} for n in range(20)})
    yield f"ranking 20 score columns of a million rows: {seconds(command, clear=folder / 'run'):.1f} s"


def predict(folder, _):
    import pickle

    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.linear_model import LogisticRegression

    from experiments.peers import encoded

    rows = synthetic(1_000_000, 20).assign(kind=lambda rows: np.where(rows.x5 > 0, "new", "used"))
    rows.drop(columns="y").to_csv(folder / "new.csv", index=False)
    train = rows[:20_000].drop(columns="y")
    for name, model in (
        ("hist_gradient_boosting", HistGradientBoostingClassifier()),
        ("logistic", LogisticRegression()),
    ):
        seconds(write_job(folder, rows[:20_000], candidates={name: {}}), 1)
        (folder / "bare.pickle").write_bytes(pickle.dumps(encoded(train, model).fit(train, rows.y[:20_000])))
        ours = seconds([*SELECTOR, "predict", folder / "run", folder / "new.csv", "--out", folder / "out.csv"], 1)
        bare = seconds(
            [sys.executable, "-c", BARE_PREDICT, folder / "bare.pickle", folder / "new.csv", folder / "out.csv"], 1
        )
        yield (
            f"predict a million rows, {name}: {ours:.1f} s, pandas and the bare model {bare:.1f} s ({ours / bare:.2f}x)"
        )


def one_row(_, data):
    """Through the default portfolio's blend: the median over 500 rows."""
    for name in ("german_credit", "telco_churn", "lending_club", "bank_marketing"):
        split = split_task(TASKS / "suite" / f"{name}.yaml", data, seed=0)
        model = selector.run(split.config | {"ship": "blend"}, split.train).model
        rows = split.test.drop(columns=split.target)[:500]
        forms = {"DataFrame": [rows.iloc[[n]] for n in range(len(rows))], "dict": rows.to_dict("records")}
        for call in (model.predict, model.decide):
            medians = {
                form: np.median([best_time(partial(call, row), 1) for row in each]) for form, each in forms.items()
            }
            shown = ", ".join(f"{form} {1000 * median:.2f} ms" for form, median in medians.items())
            yield f"one row of {name}, {call.__name__}: {shown}"


def main():
    studies = {study.__name__: study for study in (main_job, start_up, sweep, score_columns, predict, one_row)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("configs/data"))
    parser.add_argument("--only", nargs="+", choices=studies, default=list(studies))
    given = parser.parse_args()
    warnings.simplefilter("ignore", selector.SelectorWarning)
    for name in given.only:
        with tempfile.TemporaryDirectory() as folder:
            for line in studies[name](Path(folder), given.data):
                print(line, flush=True)


if __name__ == "__main__":
    main()
