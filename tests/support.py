"""Data and configs for tests, and the real command."""

import importlib
import io
import json
import subprocess
import sys
import tomllib
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
import yaml
from packaging.version import Version
from scipy.special import expit

import selector
from selector.config.schema import Config
from selector.config.source import open_config
from selector.core.actions import REVIEW, TRUE_CLASS, Actions
from selector.core.costs import CostFormula, Costs
from selector.core.goal import Goal
from selector.core.problem import Problem
from selector.workflows.plan import make_plan

ROOT = Path(__file__).parent.parent
PYTEST = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["pytest"]["ini_options"]
# The command fails on the same deprecations as the tests' own process.
WARNINGS = [f"-W{rule}" for rule in PYTEST["filterwarnings"] if rule.endswith(("DeprecationWarning", "FutureWarning"))]
COMMAND = [sys.executable, *WARNINGS, "-m", "selector"]
COSTS = {"false_negative": 5, "false_positive": 1}


def imblearn_works():
    """Its releases trail scikit-learn's, and fail on import until they catch up."""
    try:
        importlib.import_module("imblearn.over_sampling")
    except ImportError:
        return False
    return True


def needs_scikit_learn(version, feature):
    is_older = Version(sklearn.__version__) < Version(version)
    return pytest.mark.skipif(is_older, reason=f"scikit-learn {feature} from {version} on")


def make_rows(size=400, seed=0, classes=2):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "a": rng.normal(size=size).round(4),
            "b": (rng.normal(size=size) * 900 + 2000).round(2),
            "kind": rng.choice(["café", "bar", "shop"], size),
            "flag": rng.random(size) < 0.4,
        }
    )
    signal = 1.5 * rows.a + (rows.b - 2000) / 1500 + (rows.kind == "bar") + rng.logistic(size=size)
    rows.loc[rng.random(size) < 0.05, "b"] = np.nan
    if classes == 2:
        return rows.assign(y=np.where(signal > 1.5, "bad", "good"))
    edges = np.quantile(signal, np.arange(1, classes) / classes)
    return rows.assign(y=[f"c{n}" for n in np.searchsorted(edges, signal)])


def config(data=None, **changes):
    binary = "default" not in (changes.get("costs") or {})
    about = {"target": "y"} | ({"positive": "bad"} if binary else {}) | (data or {})
    return {"data": about, "costs": COSTS, "candidates": {"logistic": {}}} | changes


def run(rows, out=None, **changes):
    return selector.run(config(**{"execution": {"workers": 0}} | changes), rows, out)


def plan_for(rows, **changes):
    source = open_config(config(**changes))
    return make_plan(source, source.validate(Config), rows)


def savings_on(result, fresh):
    """Worked out from the decisions alone, under COSTS."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", selector.SelectorWarning)
        flags, truth = result.model.predict(fresh.drop(columns="y")) == "bad", (fresh.y == "bad").to_numpy()
    return 1 - np.where(truth, 5 * ~flags, flags).sum() / min(5 * truth.sum(), (~truth).sum())


def drawn(rng, log_odds):
    return np.where(rng.random(len(log_odds)) < expit(np.asarray(log_odds, float)), "bad", "good")


def write_job(folder, rows, data=None, **changes):
    rows.to_csv(folder / "rows.csv", index=False)
    document = config({"path": "rows.csv"} | (data or {}), **changes)
    (folder / "job.yaml").write_text(yaml.safe_dump(document, sort_keys=False))
    return folder / "job.yaml"


def command(*arguments, cwd, status=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def command_json(*arguments, cwd, **options):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads(command(*arguments, "--json", cwd=cwd, **options).stdout, parse_constant=refuse)


def outcome(results):
    """The results, less what may differ between two runs of the same job."""
    ranking = [{key: value for key, value in row.items() if key != "fit_seconds"} for row in results["ranking"]]
    return {key: results[key] for key in ("winner", "estimate", "sensitivity", "explanation")} | {"ranking": ranking}


def codes(result):
    return [warning["code"] for warning in result.results["warnings"]]


def by_name(result):
    return {row["name"]: row for row in result.results["ranking"]}


def problem(truth, miss=5.0, alarm=1.0, costs=None, prevalence=None, weights=None, **goal):
    """A column of `costs` beyond the classes is the review."""
    costs = costs or Costs(np.array([[0.0, alarm], [miss, 0.0]]))
    classes, count = costs.fixed.shape
    actions = Actions.of_classes(list(map(str, range(classes))))
    actions = actions.adding(REVIEW, TRUE_CLASS) if count > classes else actions
    shares = None if prevalence is None else (1 - prevalence, prevalence)
    return Problem(np.asarray(truth), actions, costs, Goal(**goal), weights, shares)


def missed_amounts(fixed, amounts):
    """Costs under which a miss also costs the row's own amount."""
    return Costs(np.array(fixed, float), (CostFormula(1, 0, "amount"),)).on({"amount": np.asarray(amounts, float)})


def calibrated(seed, size=600):
    """Labels, and the probabilities that they were drawn with."""
    rng = np.random.default_rng(seed)
    chance = expit(rng.normal(-1, 1.5, size))
    return (rng.random(size) < chance).astype(int), two_columns(chance)


def two_columns(chance):
    return np.column_stack([1 - np.asarray(chance), chance])


def with_wild_field(archive, field, value=10**9):
    """A skops archive in which this field of every array of nodes starts with a value far out of range."""
    edited, changes = io.BytesIO(), 0
    with zipfile.ZipFile(io.BytesIO(archive)) as source, zipfile.ZipFile(edited, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name.endswith(".npy") and field in ((nodes := np.load(io.BytesIO(content))).dtype.names or ()):
                nodes[field][0], changes = value, changes + 1
                np.save(buffer := io.BytesIO(), nodes)
                content = buffer.getvalue()
            target.writestr(name, content)
    assert changes
    return edited.getvalue()
