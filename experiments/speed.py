"""Times whole processes side by side.

python -m experiments.speed --data DIR [--only NAME...]
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import selector
from experiments.common import TASKS
from selector.config.source import open_config

SELECTOR = [sys.executable, "-m", "selector"]
THREE_MODELS = {name: {} for name in ("logistic", "random_forest", "hist_gradient_boosting")}
COSTS = {"false_negative": 5, "false_positive": 1}
BARE_PREDICT = """
import pickle, sys, pandas as pd
model = pickle.load(open(sys.argv[1], "rb"))
p = model.predict_proba(pd.read_csv(sys.argv[2]))
flag = p[:, 1] >= 1 / 6
pd.DataFrame({"decision": flag.astype(int), "p_0": p[:, 0], "p_1": p[:, 1]}).to_csv(sys.argv[3], index=False)
"""


def seconds(command, runs=3, clear=None, status=0):
    """The median wall time of a command."""
    times = []
    for _ in range(runs):
        if clear:
            shutil.rmtree(clear, ignore_errors=True)
        started = time.perf_counter()
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        times.append(time.perf_counter() - started)
        if done.returncode != status:
            sys.exit(done.stderr)
    return statistics.median(times)


def watched(command):
    """Wall time, peak gigabytes over all processes (shared pages counted once), and the most running threads."""
    started, peak, threads = time.perf_counter(), 0, 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error, OSError):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
            states = [file.read_text() for each in family[1:] for file in Path(f"/proc/{each.pid}/task").glob("*/stat")]
            threads = max(threads, sum(" R " in state for state in states))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - started, peak / 1e9, threads


def best_time(work, runs=3):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def synthetic(rows, columns, classes=2):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, columns)).round(4)
    signal = x[:, :3].sum(1) + rng.normal(size=rows)
    labels = np.searchsorted(np.quantile(signal, [0.85] if classes == 2 else np.arange(1, classes) / classes), signal)
    return pd.DataFrame(x).add_prefix("x").assign(y=labels)


def write_job(folder, rows, **config):
    import pyarrow.csv

    pyarrow.csv.write_csv(pyarrow.table(rows), folder / "rows.csv")
    (folder / "job.yaml").write_text(json.dumps({"data": {"path": "rows.csv", "target": "y"}, "costs": COSTS} | config))
    shutil.rmtree(folder / "run", ignore_errors=True)
    return [*SELECTOR, "run", folder / "job.yaml", "--out", folder / "run"]


def main_job(folder, data):
    for name, runs in (("german_credit", 3), ("telco_churn", 3), ("bank_marketing", 1)):
        task = open_config(TASKS / "suite" / f"{name}.yaml").document
        about = task["data"] | {"path": str(data.resolve() / task["data"]["path"])}
        (folder / "job.yaml").write_text(json.dumps(task | {"data": about, "candidates": THREE_MODELS}))
        command = [*SELECTOR, "run", folder / "job.yaml", "--out", folder / "run"]
        ours = seconds(command, 3, clear=folder / "run")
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
    yield f"ranking 20 score columns of a million rows: {seconds(command, 1):.1f} s"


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
    model, row = selector.load(folder / "run").model, train[:1]
    yield f"one row through Python: {1000 * best_time(lambda: [model.predict(row) for _ in range(100)]) / 100:.1f} ms"


def scaling(folder, _):
    """The model is a dummy, so that all the time and memory are selector's own."""

    def measure(rows=20_000, columns=20, classes=2, candidates=2):
        dummy = {"model": "sklearn.dummy.DummyClassifier"}
        models = {f"m{n}": dummy | {"params": {"strategy": "stratified", "random_state": n}} for n in range(candidates)}
        costs = COSTS if classes == 2 else {"default": 1}
        return np.array(
            watched(write_job(folder, synthetic(rows, columns, classes), candidates=models, costs=costs))[:2]
        )

    for name, size in (("rows", 100_000), ("columns", 50), ("classes", 4), ("candidates", 5)):
        small, large = measure(**{name: size}), measure(**{name: 10 * size})
        yield (
            f"{name} {size:,} to {10 * size:,}: {small[0]:.1f} to {large[0]:.1f} s, {small[1]:.2f} to {large[1]:.2f} GB"
        )


def memory(folder, _):
    took, peak, threads = watched(
        write_job(folder, synthetic(1_000_000, 50), candidates={"logistic": {}, "lightgbm": {}})
    )
    yield f"a million rows by 50 columns: {took:.0f} s, {peak:.2f} GB, at most {threads} running worker threads"


def main():
    studies = {study.__name__: study for study in (main_job, start_up, sweep, score_columns, predict, scaling, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("configs/data"))
    parser.add_argument("--only", nargs="+", choices=studies, default=list(studies))
    given = parser.parse_args()
    for name in given.only:
        with tempfile.TemporaryDirectory() as folder:
            for line in studies[name](Path(folder), given.data):
                print(line, flush=True)


if __name__ == "__main__":
    main()
