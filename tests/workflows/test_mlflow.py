import io
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

import selector
from tests.support import command, make_rows, write_job


@pytest.fixture(autouse=True)
def mlflow_is_there(monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    if not os.environ.get("CI"):
        pytest.importorskip("mlflow")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def post(port, document):
    """Waits for the server to start."""
    headers = {"Content-Type": "application/json"}
    request = urllib.request.Request(f"http://127.0.0.1:{port}/invocations", json.dumps(document).encode(), headers)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        try:
            return pd.DataFrame(json.load(opener.open(request))["predictions"])
        except urllib.error.HTTPError as error:
            raise AssertionError(error.read()) from None
        except OSError:
            time.sleep(0.2)
    raise AssertionError("the server did not start")


@pytest.mark.filterwarnings("ignore")
def test_a_logged_model_is_served_and_decides_as_predict_does(rows, tmp_path):
    from mlflow import MlflowClient

    candidates = {
        "logistic": {"params": {"C": 0.5}},
        "lightgbm_small": {},
        "mix": {"blend": ["logistic", "lightgbm_small"]},
    }
    job = write_job(
        tmp_path, rows, candidates=candidates, ship="mix", mlflow={"uri": "sqlite:///track.db", "experiment": "loans"}
    )
    (tmp_path / "elsewhere").mkdir()
    assert "Logged to MLflow" in command("run", job, "--out", tmp_path / "run", cwd=tmp_path / "elsewhere").stderr
    uri, port = f"sqlite:///{tmp_path / 'track.db'}", free_port()
    client = MlflowClient(uri)
    runs = client.search_runs([client.get_experiment_by_name("loans").experiment_id])
    (parent,) = [each for each in runs if "mlflow.parentRunId" not in each.data.tags]

    serve = [
        "models",
        "serve",
        "-m",
        f"runs:/{parent.info.run_id}/model",
        "--env-manager",
        "local",
        "-h",
        "127.0.0.1",
        "-p",
        str(port),
    ]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    server = psutil.Popen(
        [sys.executable, "-m", "mlflow", *serve],
        cwd=tmp_path,
        env=os.environ | {"MLFLOW_TRACKING_URI": uri, "PATH": path},
        stdout=subprocess.DEVNULL,
    )
    try:
        result, new = selector.load(tmp_path / "run"), make_rows(60, 1).drop(columns="y")
        children = {each.info.run_name: each.data for each in runs if each is not parent}
        assert {name: each.metrics["cost"] for name, each in children.items()} == pytest.approx(
            dict(result.leaderboard[["name", "cost"]].values)
        )
        assert children["logistic"].params == {"C": "0.5"} and parent.data.params["costs.false_negative"] == "5.0"
        assert parent.data.metrics["cost"] == pytest.approx(result.results["estimate"]["cost"])
        assert "report.html" in [each.path for each in client.list_artifacts(parent.info.run_id)]

        new.to_csv(tmp_path / "new.csv", index=False)
        expected = pd.read_csv(io.StringIO(command("predict", "run", "new.csv", cwd=tmp_path).stdout))
        records = json.loads(new.to_json(orient="records"))
        pd.testing.assert_frame_equal(post(port, {"dataframe_records": records}), expected)
        limited = post(port, {"dataframe_records": records, "params": {"top": 3, "reasons": 1}})
        assert (limited.decision == "bad").sum() == (limited.reason_1 != "").sum() == 3
    finally:
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        server.wait()


def test_a_server_that_is_down_leaves_the_folder_complete_and_no_password(rows, tmp_path):
    job = write_job(tmp_path, rows, mlflow={"uri": f"http://me:hunter2@127.0.0.1:{free_port()}"})
    done = command("run", job, "--out", "run", cwd=tmp_path)
    assert "mlflow_failed" in done.stderr and len(selector.load(tmp_path / "run").model.predict(rows)) == len(rows)
    written = b"".join(file.read_bytes() for file in (tmp_path / "run").rglob("*") if file.is_file())
    assert "hunter2" not in done.stderr + done.stdout and b"hunter2" not in written
