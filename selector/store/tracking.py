"""Logs a finished run to MLflow: its parameters, a child run for each candidate, the report and the model."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from selector.config.schema import Mlflow
from selector.core.errors import InputError, describe
from selector.core.notices import Note, Notice
from selector.core.passwords import without_passwords
from selector.core.query import Query
from selector.core.results.figures import Figures
from selector.core.results.run import Results
from selector.store import folder
from selector.store.finished import Finished

METRICS = (
    "cost",
    "savings",
    "accuracy",
    "precision",
    "recall",
    "f1",
    "f_beta",
    "roc_auc",
    "brier",
    "threshold",
    "p_best",
)
LONGEST_VALUE, LONGEST_KEY = 6000, 250  # MLflow's limits
_PINNED = ("cost-selector", "lightgbm", "scikit-learn", "xgboost", "xgboost-cpu", "catboost")
# By default MLflow tries an unreachable server for minutes, and reports its own use. The user's settings stand.
_SETTINGS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
}


def require_mlflow(settings: Mlflow | None) -> None:
    """Before any work is done."""
    if settings is None:
        return
    if not find_spec("mlflow"):
        raise InputError("MLflow is not installed. Run `pip install mlflow`, or remove this key.", ("mlflow",))
    try:
        Query(settings.uri or "", "").filled_in()
    except InputError as error:
        raise InputError(str(error), ("mlflow", "uri")) from None


def log_run(run: Finished, settings: Mlflow, home: Path) -> Notice:
    """Says where it went, or why it did not."""
    address = Query(settings.uri or "", "").relative_to(home)
    try:
        with _patient_briefly():
            run_id = _log(run, settings.experiment, address.filled_in())
    except Exception as error:
        why = without_passwords(describe(error))
        for secret in address.secrets():
            why = why.replace(secret, "***")
        return Notice("mlflow_failed", f"The run is complete, but it could not be logged to MLflow: {why[:300]}")
    return Note("mlflow", f"Logged to MLflow. The model is runs:/{run_id}/model")


@contextmanager
def _patient_briefly() -> Iterator[None]:
    added = {name: value for name, value in _SETTINGS.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


def _log(run: Finished, experiment: str, address: Query) -> str:
    import mlflow

    assert run.folder is not None
    results, before = run.results, mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
    mlflow.set_tracking_uri(address.url or before)
    try:
        found = mlflow.get_experiment_by_name(experiment)
        # Beside a SQLite file, rather than in whatever folder the command was given in.
        files = address.sqlite_file and (address.sqlite_file.parent / "mlartifacts").absolute().as_uri()
        experiment_id = found.experiment_id if found else mlflow.create_experiment(experiment, files)
        is_nested = mlflow.active_run() is not None
        with mlflow.start_run(
            experiment_id=experiment_id, run_name=results.shipped, nested=is_nested, tags=_tags(results)
        ) as parent:
            mlflow.log_params(_flat(results.config))
            mlflow.log_metrics(_metrics(results.featured) | _estimate(results))
            for row in results.ranking:
                with mlflow.start_run(experiment_id=experiment_id, run_name=row.name, nested=True):
                    mlflow.log_params(_flat(row.params))
                    mlflow.log_metrics(_metrics(row) | {"rank": row.rank, "fit_seconds": row.fit_seconds})
            for name in (*folder.REPORTS, folder.RESULTS, folder.CONFIG):
                mlflow.log_artifact(str(run.folder / name))
            _log_model(run, run.folder)
        return str(parent.info.run_id)
    finally:
        mlflow.set_tracking_uri(before)


def _log_model(run: Finished, home: Path) -> None:
    import mlflow.pyfunc

    from selector.store.served import signature_of

    versions = dict(run.results.versions) | {"cost-selector": version("cost-selector")}
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "run")
        copy.mkdir()
        for name in (folder.RESULTS, folder.MODEL):
            shutil.copy(home / name, copy)
        if (home / folder.ESTIMATORS).exists():
            shutil.copytree(home / folder.ESTIMATORS, copy / folder.ESTIMATORS)
        mlflow.pyfunc.log_model(
            name="model",
            loader_module="selector.store.served",
            data_path=str(copy),
            code_paths=list(run.description().code_paths) or None,
            signature=signature_of(run.model()),
            pip_requirements=[f"{name}=={versions[name]}" for name in _PINNED if name in versions],
        )


def _tags(results: Results) -> dict[str, str]:
    tags = {"selector.winner": results.winner, "selector.shipped": results.shipped}
    if results.run:
        tags["selector.command"] = results.run.command
        tags |= {"mlflow.source.git.commit": results.run.commit} if results.run.commit else {}
    return tags


def _flat(settings: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in settings.items():
        key = prefix + "".join(each if each.isalnum() or each in "_- " else "_" for each in str(name))
        if isinstance(value, Mapping) and value:
            found |= _flat(value, f"{key}.")
        else:
            found[key[:LONGEST_KEY]] = str(value)[:LONGEST_VALUE]
    return found


def _metrics(figures: Figures) -> dict[str, float]:
    return {name: value for name in METRICS if (value := getattr(figures, name)) is not None}


def _estimate(results: Results) -> dict[str, float]:
    """These replace the measured figures of the same name."""
    estimate, metric = results.estimate, results.rank_by
    found = {
        "cost": estimate.cost,
        metric: estimate.value,
        f"{metric}_low": estimate.low,
        f"{metric}_high": estimate.high,
    }
    return found | ({} if estimate.savings is None else {"savings": estimate.savings})
