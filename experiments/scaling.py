"""How time and memory grow with the input, through the command.

python -m experiments.scaling tenfold [NAME...]
python -m experiments.scaling largest
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from experiments.timing import COSTS, SELECTOR, remarks, synthetic, watched, write_job

SMALLER = {
    "rows": 100_000,
    "columns": 100,
    "classes": 10,
    "actions": 10,
    "segments": 5,
    "texts": 10_000,
    "words": 30,
    "candidates": 5,
}


def job(folder, rows=20_000, columns=20, classes=2, actions=0, segments=0, texts=0, words=0, candidates=0):
    """With `effort: quick`, so that selector's own work is a large part of the time."""
    table = synthetic(texts or (5000 if words or classes > 2 else 200_000 if segments else rows), columns, classes)
    config = {"effort": "quick", "costs": COSTS if classes == 2 else {"default": 1}}
    if actions:  # each dearer than the last, and stopping more of the loss
        efforts = np.linspace(0, 1, actions).tolist()
        by_action = {f"a{n}": {"0": each**2, "1": each**2 + 5 * (1 - each)} for n, each in enumerate(efforts)}
        config |= {"costs": {"actions": by_action}, "constraints": {"max_flagged": 0.3}}
    if segments:
        levels = np.random.default_rng(2).integers(20, size=(segments, len(table)))
        table = table.assign(**{f"s{n}": np.char.add("level", each.astype(str)) for n, each in enumerate(levels)})
        names = [f"s{n}" for n in range(segments)]
        config |= {"report": {"by": names}, "data": {"drop": names}}
    if texts or words:
        table = table.assign(remark=remarks(table.y, words or 30))
    if candidates:
        config["candidates"] = {f"m{n}": {"model": "logistic", "params": {"C": 0.9**n}} for n in range(candidates)}
    return write_job(folder, table, **config)


def tenfold(folder, *names):
    for name in names or SMALLER:
        size = SMALLER[name]
        small, large = (watched(job(folder, **{name: each})) for each in (size, 10 * size))
        print(
            f"{name}, {size:,} to {10 * size:,}: {small[0]:.1f} to {large[0]:.1f} s ({large[0] / small[0]:.1f}x), "
            f"{small[1]:.2f} to {large[1]:.2f} GB ({large[1] / small[1]:.1f}x)",
            flush=True,
        )


def largest(folder):
    """Ten million rows by 20 columns, from CSV, with the default portfolio."""
    run = write_job(folder, synthetic(10_000_000, 20))
    predict = [*SELECTOR, "predict", folder / "run", folder / "rows.csv", "--out", folder / "decisions.csv"]
    for name, command in (("run", run), ("predict", predict)):
        print("{}: {:.0f} s, {:.2f} GB".format(name, *watched(command)), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"tenfold": tenfold, "largest": largest}[sys.argv[1]](Path(scratch), *sys.argv[2:])
