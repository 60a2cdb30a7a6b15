"""Random tables with the traits that mislead cross-validation, and later rows from the same source."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

TRAITS = ("entities", "time", "leak", "repeats")
FRESH_ROWS = 40_000
DAYS = 730


@dataclass(frozen=True)
class Case:
    train: pd.DataFrame
    fresh: pd.DataFrame  # new entities, later days, the same stores, and no outcome recorded yet
    chance: np.ndarray  # each fresh row's true probability of being positive
    miss: float


def make_case(seed, traits):
    rng = np.random.default_rng([seed, *(TRAITS.index(trait) for trait in traits)])
    size, width = int(np.exp(rng.uniform(np.log(1500), np.log(8000)))), int(rng.integers(2, 8))
    is_fresh = np.arange(size + FRESH_ROWS) >= size
    x = rng.normal(size=(len(is_fresh), width))
    columns, effect = {}, np.zeros(len(is_fresh))
    days = _days(rng, is_fresh)
    if "entities" in traits:
        effect += _entities(rng, is_fresh, x, columns, days)
    if "time" in traits:
        effect += _spells(rng, days, columns)
    if "repeats" in traits:
        effect += _stores(rng, len(is_fresh), columns)
        x = np.sign(x[:, : rng.integers(3)])  # so coarse that equal rows are natural
    else:
        effect += _harmless(rng, len(is_fresh), columns)
    effect += x @ rng.normal(0, 0.7, len(x.T)) + (0.5 * x[:, 0] * x[:, 1] if len(x.T) > 1 else 0)
    chance = expit(rng.uniform(-2.5, -0.5) + effect)
    rows = pd.DataFrame(x.round(3)).add_prefix("x").assign(**columns, y=(rng.random(len(x)) < chance).astype(int))
    if "leak" in traits:
        rows = rows.assign(**_leak(rng, (rows.y == 1).to_numpy() & ~is_fresh))
    train = rows[~is_fresh].iloc[:, rng.permutation(len(rows.columns))]
    train = train.sample(frac=1, random_state=seed) if rng.random() < 0.6 else train
    return Case(train, rows[is_fresh].drop(columns="y"), chance[is_fresh], float(rng.choice([2, 4, 8])))


def _days(rng, is_fresh):
    """Fresh rows span many times as long, so that their cost is that of the long run."""
    size = np.sum(~is_fresh)
    return np.concatenate(
        [np.sort(rng.integers(DAYS, size=size)), DAYS + np.sort(rng.integers(20 * DAYS, size=FRESH_ROWS))]
    )


def _entities(rng, is_fresh, x, columns, days):
    """Rows of one entity share part of their features, and an effect that no feature shows."""
    mean = rng.choice([3, 5, 8, 20])
    counts = [np.full(len(x), mean), 1 + rng.poisson(mean - 1, len(x)), rng.geometric(1 / mean, len(x))][
        rng.integers(3)
    ]
    who = np.repeat(np.arange(len(x)), counts)[: len(x)] + is_fresh
    if rng.random() < 0.5:  # they live through the whole period, not just a few days
        days[~is_fresh] = rng.permutation(days[~is_fresh])
    shared = np.append(rng.choice([0.9, 0.999, 1.0]), rng.choice([0, 0.7, 1.0], len(x.T) - 1))
    x[:] = np.sqrt(shared) * rng.normal(size=(who.max() + 1, len(x.T)))[who] + np.sqrt(1 - shared) * x
    spellings = [who, 10_000_000 + rng.permutation(9_000_000)[who], np.char.add("K", who.astype(str))]
    columns[str(rng.choice(["customer_id", "patient", "ref"]))] = spellings[rng.integers(3)]
    return rng.normal(0, rng.choice([1.5, 3, 30]), who.max() + 1)[who]


def _spells(rng, days, columns):
    """Good and bad spells, which either switch or drift."""
    length, spread = rng.choice([3, 7, 14, 30]), rng.uniform(0.8, 2)
    levels = rng.normal(0, spread, days.max() // length + 2)
    dates = pd.Timestamp("2001-01-01") + pd.to_timedelta(days, "D")
    name, values = [
        ("opened", dates.strftime("%Y-%m-%d")),
        ("made", dates),
        ("day", days),
        ("logged", 978_307_200 + 86_400 * days),
    ][rng.integers(4)]
    columns[name] = values
    return levels[days // length] if rng.random() < 0.6 else np.interp(days / length, np.arange(len(levels)), levels)


def _stores(rng, rows, columns):
    count = int(rng.integers(25, 60))
    store = rng.integers(count, size=rows)
    columns["store"] = np.char.add("s", store.astype(str)) if rng.random() < 0.6 else 100 + store
    columns["city"] = np.char.add("c", (store // 2).astype(str))
    if rng.random() < 0.5:
        columns["floor_area"] = rng.uniform(80, 900, count).round(1)[store]
    return rng.normal(0, rng.uniform(1, 2.5), count)[store]


def _harmless(rng, rows, columns):
    """Columns that look like trouble and are none: a date of birth, and a category of many levels."""
    effect = np.zeros(rows)
    if rng.random() < 0.5:
        born = rng.integers(20_000, size=rows)
        columns["born"] = (pd.Timestamp("1945-01-01") + pd.to_timedelta(born, "D")).strftime("%Y-%m-%d")
        effect += rng.normal() * (born - 10_000) / 6000
    if rng.random() < 0.5:
        count = int(rng.integers(4, 60))
        kind = rng.integers(count, size=rows)
        columns["kind"] = np.char.add("k", kind.astype(str))
        effect += rng.normal(0, 0.7, count)[kind]
    return effect


def _leak(rng, is_positive):
    """Recorded once the outcome is known, for some or all of the positives."""
    rows = len(is_positive)
    marked = is_positive & (rng.random(rows) < rng.uniform(0.3, 1.2))
    amount = rng.gamma(2, 300, rows).round(2)
    return [
        {"refund": np.where(marked, rng.choice(list("ABCDEF"), rows), None)},
        {"recovered": np.where(marked, amount, 0)},
        {"settled": np.where(marked, amount, np.nan)},
        {"status": np.where(marked, "closed", "open")},
        {"due": amount, "paid": np.where(marked, (amount * rng.uniform(0.2, 0.9, rows)).round(2), amount)},
    ][rng.integers(5)]
