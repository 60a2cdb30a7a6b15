"""Made-up tables, and stopwatches for whole processes, shared by the speed studies."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow.csv

SELECTOR = [sys.executable, "-m", "selector"]
COSTS = {"false_negative": 5, "false_positive": 1}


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
    """Wall time, and peak gigabytes over all of its processes. Pages that they share count once."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error, OSError):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - started, peak / 1e9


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


def remarks(labels, words):
    """A text for each row. Words are as unevenly common as in a language, and one in twenty leans to the label."""
    rng = np.random.default_rng(1)
    letters = np.array(list("etaoinshrdlucmfw"))
    vocabulary = np.array(["".join(rng.choice(letters, rng.integers(2, 9))) for _ in range(30_000)])
    ranks = (len(vocabulary) ** rng.random((len(labels), words))).astype(int) - 1
    leaning = 200 + 50 * np.asarray(labels)[:, None] + rng.integers(70, size=ranks.shape)
    return [" ".join(row) for row in vocabulary[np.where(rng.random(ranks.shape) < 0.05, leaning, ranks)].tolist()]


def write_job(folder: Path, rows, **config):
    """Gives the command that runs it."""
    pyarrow.csv.write_csv(pyarrow.table(rows), folder / "rows.csv")
    data = {"path": "rows.csv", "target": "y"} | config.get("data", {})
    (folder / "job.yaml").write_text(json.dumps({"costs": COSTS} | config | {"data": data}))
    shutil.rmtree(folder / "run", ignore_errors=True)
    return [*SELECTOR, "run", folder / "job.yaml", "--out", folder / "run"]
