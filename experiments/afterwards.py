"""Times what comes after a run: `retune` on a million rows, and reasons.

python -m experiments.afterwards retune|reasons
"""

import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import selector

CONFIG = {"data": {"target": "y"}, "costs": {"false_negative": 5, "false_positive": 1}}


def planted(seed, rows, columns, share):
    """That `share` of the rows is positive, each for an extreme value in one of five columns. Gives that column too."""
    rng = np.random.default_rng(seed)
    values, cause = rng.normal(size=(rows, columns)), np.where(rng.random(rows) < share, rng.integers(5, size=rows), -1)
    values[np.flatnonzero(cause >= 0), cause[cause >= 0]] += 6
    labels = (cause >= 0) ^ (rng.random(rows) < 0.01)
    return pd.DataFrame(values.round(3)).add_prefix("x").assign(y=labels.astype(int)), cause


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def retune(home):
    """The default portfolio with nothing dropped, so that all eight candidates are tuned again."""
    selector.run(CONFIG | {"execution": {"drop_hopeless": False}}, planted(0, 1_000_000, 6, 0.01)[0], home / "run")
    command = [sys.executable, "-m", "selector", "retune", "run", "--out", "new", "--set", "costs.false_negative=9"]
    seconds = [timed(lambda: subprocess.run(command, cwd=home, check=True, capture_output=True))[1] for _ in range(3)]
    print(f"retune, a million rows: {np.median(seconds):.1f} s")


def reasons(home):
    selector.run(CONFIG | {"ship": "blend"}, planted(0, 8000, 50, 0.15)[0], home / "run")
    model, (rows, cause) = selector.load(home / "run").model, planted(1, 20_000, 50, 0.5)
    decided, seconds = timed(lambda: model.decide(rows, reasons=3))
    flagged = (decided.decision == 1).to_numpy()
    is_right = decided.reason_1.str.partition(" ")[0] == [f"x{each}" for each in cause]
    print(
        f"reasons for {flagged.sum():,} rows: {seconds:.1f} s; the first is the cause in {is_right[flagged].mean():.1%}"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", selector.SelectorWarning)
    with tempfile.TemporaryDirectory() as folder:
        {"retune": retune, "reasons": reasons}[sys.argv[1]](Path(folder))
