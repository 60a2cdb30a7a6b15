# ruff: noqa: E501 (one expected message to a line)
import random

import jsonschema
import pytest
import yaml

import selector
from selector import InputError
from selector.config.schema import Config
from selector.config.source import open_config
from selector.config.yaml_file import parse_yaml
from tests.support import ROOT, config, make_rows, run

BASE = "data:\n  path: rows.csv\n  target: y\n  positive: bad\ncosts:\n  false_negative: 5\n  false_positive: 1\n"


def error_for(folder, text, *overrides):
    make_rows(60).to_csv(folder / "rows.csv", index=False)
    (folder / "job.yaml").write_text(text)
    with pytest.raises(InputError) as caught:
        selector.run(folder / "job.yaml", out=folder / "run", overrides=overrides)
    assert not (folder / "run").exists()
    return str(caught.value).replace(f"{folder}/", "")


def test_yaml_1_2_scalars():
    found, _ = parse_yaml("a: [yes, NO, 1e3, 1e-3, 1:5, 010, true, 2024-01-01, None, ~]\n007: x", "test")
    assert found == {"a": ["yes", "NO", 1000, 0.001, "1:5", 10, True, "2024-01-01", "None", None], "007": "x"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE.replace("negative", "negativ"), "job.yaml, line 6: costs.false_negativ: unknown key 'false_negativ'. Did you mean 'false_negative'?"),
        (BASE.replace("5", "five"), "line 6: costs.false_negative: in the formula 'five', at character 1"),
        (BASE.replace("5", "true"), "line 6: costs.false_negative: expected a number, found true"),
        (BASE.replace("5", ".nan"), "line 6: costs.false_negative: expected a finite number"),
        (BASE.replace(": 5", ": -5").replace(": 1", ": -1"), "no mistake costs more than the right decision"),
        (BASE.replace("target: y", "target: yy"), "line 3: data.target: rows.csv has no column 'yy'. Did you mean 'y'?"),
        (BASE.replace("bad", "badd"), "line 4: data.positive: there is no class 'badd'. Did you mean 'bad'?"),
        (BASE.replace("  positive: bad\n", ""), "say which of 'bad', 'good' is the class to flag"),
        (BASE.replace("rows.csv", "row.csv"), "line 2: data.path: there is no file row.csv. Did you mean 'rows.csv'?"),
        (BASE + "costs: {}", "line 8: duplicate key 'costs', first given on line 5"),
        (BASE + "ship: >50K", "line 8: not valid YAML"),
        (BASE + "candidates:\n  logistc: {}", "line 9: candidates.logistc.model: unknown model 'logistc'. Did you mean 'logistic'?"),
        (BASE + "candidates:\n  knn:\n    params: {n_neighbours: 3}", "line 10: candidates.knn.params.n_neighbours: KNeighborsClassifier has no parameter 'n_neighbours'. Did you mean 'n_neighbors'?"),
        (BASE + "candidates: {lightgbm: {params: {num_leafs: 3}}}", "Did you mean 'num_leaf'?"),
        (BASE + "candidates: {x: {model: os.system, params: {command: ls}}}", "expected an estimator class"),
        (BASE + "candidates: {x: {model: subprocess.Popen, params: {args: ls}}}", "expected a classifier"),
        (BASE + "candidates: {x: {model: sklearn.linear_model.Ridge}}", "expected a classifier"),
        (BASE + "candidates: {logistic: {steps: [{step: pathlib.Path}]}}", "expected an estimator class with fit"),
        (BASE + "candidates: {knn: {weights: costs}}", "takes no row weights"),
        (BASE + "candidates: {knn: {}, m: {blend: [knn, knnn]}}", "no candidate 'knnn'. Did you mean 'knn'?"),
        (BASE + "candidates: {knn: {search: {p: {low: 3, high: 1}}}}", "expected low below high"),
        (BASE + "rank_by: recall", "line 8: rank_by: recall alone is won by a trivial rule"),
        (BASE + "  review: 1\nrank_by: f1", "reviewing every row"),
        (BASE + "  review: 1\nthreshold: {tuner: exact}", "the exact sweep is for two actions"),
        (BASE + "threshold: {tuner: formula}\nconstraints: {min_recall: 0.9}", "cannot meet constraints"),
        (BASE + "validation: {time: a, repeats: 2}", "Remove `repeats`"),
        (BASE + "validation: {folds: 101}", "100 (the limit), found 101"),
        (BASE + "search: {trials: 10001}", "10000 (the limit)"),
        (BASE + "x: " + "[" * 5000, "over the limit of 20 levels"),
        (BASE + "x: &x [*x]", "aliases are expanded"),
        (BASE + "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(40)), "aliases are expanded"),
        (BASE + "#" * 1_000_000, "over the limit of 1,000,000 bytes"),
        ("", "expected YAML keys such as `costs:`, found nothing"),
    ],
    ids=lambda text: text[-25:],
)  # fmt: skip
def test_errors_give_place_cause_and_fix(tmp_path, text, message):
    assert message in error_for(tmp_path, text)


def test_an_override_is_blamed_for_its_own_error(tmp_path):
    assert error_for(tmp_path, BASE, "validation.folds=1").startswith("--set validation.folds: expected greater")


def test_every_mistake_needs_a_cost():
    costs = {"default": None, "actual": {"c0": {"default": 2}, "c1": {"predicted": {"c0": 3}}}}
    with pytest.raises(InputError, match="no cost for 'c1' taken for 'c2'"):
        run(make_rows(classes=3), costs=costs)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_resaved_configs_read_the_same(tmp_path, encoding, newline):
    text = BASE.replace("bad", "défaut") + "report: {unit: €}  # coût\n"
    (tmp_path / "job.yaml").write_text(text, encoding, newline=newline)
    assert open_config(tmp_path / "job.yaml").document == yaml.safe_load(text)


@pytest.mark.parametrize("seed", range(4))
def test_mangled_configs_load_or_get_a_message(tmp_path, seed):
    rng, refused = random.Random(seed), 0
    whole = (
        BASE
        + "candidates:\n  a: {model: knn, search: {p: [1, 2]}}\n  b: {scores: {x: y}}\nvalidation: {holdout: 0.2}\n"
    )
    for _ in range(150):
        at = rng.randrange(len(whole))
        junk = rng.choice(
            [*":-[]{}&*!|>'\"#\t\n\0?,", "null", "1e999", "<<: ", "? [a]: ", "!!set ", "!!int x", "9" * 400]
        )
        (tmp_path / "job.yaml").write_text(whole[:at] + junk + whole[at + rng.randrange(12) :])
        try:
            assert open_config(tmp_path / "job.yaml").validate(Config).data.target
        except InputError as error:
            refused += 1
            assert "job.yaml" in str(error)
    assert 50 < refused < 150


def test_the_json_schema_agrees_with_the_validator():
    schema = Config.model_json_schema()
    for name in ("german_credit", "cancer_screening", "hpc_jobs"):
        jsonschema.validate(open_config(ROOT / "configs" / f"{name}.yaml").document, schema)
    jsonschema.validate(config({"positive": 1}, candidates={"defaults": True, "a": "knn", "knn": None}), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(config(rank="cost"), schema)
