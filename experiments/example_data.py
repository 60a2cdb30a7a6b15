"""Writes the made-up tables of the examples: python -m experiments.example_data"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "configs" / "data"
IN_PACKAGE = ROOT / "selector" / "example"  # for `selector init --example`


def payments(rng, size):
    rows = pd.DataFrame(
        {
            "amount": rng.lognormal(4.2, 1.0, size).round(2),
            "hour": rng.integers(24, size=size),
            "account_days": rng.exponential(400, size).astype(int),
            "tries_today": rng.poisson(0.6, size),
            "channel": rng.choice(["shop", "web", "app"], size, p=[0.4, 0.4, 0.2]),
            "abroad": rng.choice(["no", "yes"], size, p=[0.85, 0.15]),
        }
    )
    risk = -5.2 + 1.1 * rows.tries_today + 1.3 * (rows.hour < 6) + 2.5 * np.exp(-rows.account_days / 90)
    risk += 1.2 * (rows.channel == "web") + 1.6 * (rows.abroad == "yes")
    return rows.assign(outcome=np.where(rng.random(size) < expit(risk), "fraud", "honest"))


def subscribers(rng, size):
    rows = pd.DataFrame(
        {
            "monthly_fee": rng.uniform(15, 110, size).round(2),
            "months": rng.integers(1, 72, size),
            "contract": rng.choice(["monthly", "yearly"], size, p=[0.6, 0.4]),
            "complaints": rng.poisson(0.5, size),
            "usage_change": rng.normal(0, 0.3, size).round(2),
        }
    )
    risk = -1.9 + 1.4 * (rows.contract == "monthly") - 0.035 * rows.months + 0.8 * rows.complaints
    risk += 0.008 * rows.monthly_fee - 2.5 * rows.usage_change
    return rows.assign(outcome=np.where(rng.random(size) < expit(risk), "leaves", "stays"))


def parts(rng, size):
    rows = pd.DataFrame(
        {
            "bore_error": rng.normal(0, 1, size).round(2),
            "roughness": rng.gamma(4, 0.25, size).round(2),
            "vibration": rng.gamma(2, 0.5, size).round(2),
            "line": rng.choice(["north", "south"], size),
            "part_value": rng.choice([20, 45, 80], size),
        }
    )
    burr = -6.5 + 3.6 * rows.roughness + 0.6 * (rows.line == "south")
    crack = -8.5 + 2.4 * rows.vibration + 1.8 * rows.bore_error.abs()
    chances = softmax(np.column_stack([np.zeros(size), burr, crack]), axis=1)
    return rows.assign(state=np.array(["sound", "burr", "crack"])[(rng.random((size, 1)) > chances.cumsum(1)).sum(1)])


if __name__ == "__main__":
    for make, folder in ((payments, FOLDER), (subscribers, FOLDER), (parts, IN_PACKAGE)):
        make(np.random.default_rng(0), 3500).to_csv(folder / f"{make.__name__}.csv", index=False)
    parts(np.random.default_rng(1), 300).drop(columns="state").to_csv(IN_PACKAGE / "new_parts.csv", index=False)
