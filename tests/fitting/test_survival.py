import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from selector import InputError
from selector.fitting.execution import worker
from selector.fitting.execution.pool import Pool
from tests.support import COMMAND, command, command_json, make_rows, outcome, run, write_job


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def scorer(**params):
    return {"model": "unruly.Scorer", "params": params}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """A slow job with a search, and its results when left in peace."""
    folder = tmp_path_factory.mktemp("job")
    shutil.copy(Path(__file__).with_name("unruly.py"), folder)
    candidates = {
        "slow": scorer(habit="slow", log=str(folder / "log")),
        "slower": scorer(habit="slow", columns=4, log=str(folder / "log")),
        "knn": {"search": "auto"},
    }
    settings = {"search": {"trials": 8}, "execution": {"workers": 2}, "validation": {"folds": 3}}
    path = write_job(folder, make_rows(), candidates=candidates, **settings)
    return path, command_json("run", path, "--set", "execution.workers=1", cwd=folder)


def start(job, folder, *more):
    """The running command, once it has finished two fits."""
    arguments = [*COMMAND, "run", job[0], "--out", "run", "--json", *more]
    job[0].with_name("log").write_text("")
    process = psutil.Popen(arguments, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: len(list(folder.glob("run/cache/*.npz"))) >= 2 or process.poll() is not None)
    assert process.poll() is None, process.stderr.read()
    return process


def last_fitter(job):
    return [psutil.Process(int(pid)) for pid in job[0].with_name("log").read_text().splitlines()[-1].split()]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_leaves_no_worker_and_resumes(job, tmp_path, how):
    process = start(job, tmp_path)
    children = process.children(recursive=True)
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[1]
    assert len(children) >= 2
    wait_for(lambda: all(map(gone, children)), 10)
    kept = len(list(tmp_path.glob("run/cache/*.npz")))
    resumed = command_json("run", job[0], "--out", "run", cwd=tmp_path)
    assert outcome(resumed) == outcome(job[1])
    assert resumed["fits"]["computed"] == job[1]["fits"]["computed"] - kept


def test_a_folder_in_use_is_refused_and_a_killed_worker_is_replaced(job, tmp_path):
    process = start(job, tmp_path)
    process.suspend()
    last_fitter(job)[0].kill()
    assert "in use by another run" in command("run", job[0], "--out", "run", cwd=tmp_path, status=2).stderr
    process.resume()
    assert outcome(json.loads(process.communicate()[0])) == outcome(job[1])


TROUBLE = (
    "--set",
    "candidates.crash={model: unruly.Scorer, params: {habit: crash}}",
    "--set",
    "candidates.hang={model: unruly.Scorer, params: {habit: hang}}",
    "--set",
    "execution.fit_timeout=3",
)


def assert_only_the_troublemakers_failed(results, job):
    errors = {each["name"]: each["error"] for each in results["failed"]}
    assert list(errors) == ["crash", "hang"]
    assert "crashed" in errors["crash"] and "fit_timeout" in errors["hang"]
    assert outcome(results) == outcome(job[1])


def test_a_crash_or_a_timeout_fails_alone(job, tmp_path):
    assert_only_the_troublemakers_failed(command_json("run", job[0], *TROUBLE, cwd=tmp_path), job)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def cluster(tmp_path):
    address, dask = f"tcp://127.0.0.1:{free_port()}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [[*dask, "scheduler", *local, "--port", address.rpartition(":")[2]]]
    commands += [[*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny"]] * 2
    processes = [psutil.Popen(each, cwd=tmp_path, stderr=subprocess.DEVNULL) for each in commands]
    from distributed import Client

    try:
        with Client(address, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
            yield address, client, processes[1:]
    finally:
        for process in processes:
            if process.poll() is None:
                process.kill()
            process.wait()


def test_a_dask_cluster_that_loses_a_worker(job, tmp_path, cluster):
    address, client, workers = cluster
    process = start(job, tmp_path, "--set", f"execution.scheduler={address}", *TROUBLE)
    host = last_fitter(job)[1]
    assert host.pid in [worker.pid for worker in workers]
    host.kill()
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    assert_only_the_troublemakers_failed(json.loads(output), job)
    wait_for(lambda: "selector" not in str(client.run(lambda dask_worker: list(dask_worker.plugins))), 10)


def test_a_dask_worker_with_other_versions_is_refused(rows, tmp_path, cluster):
    address, client, _ = cluster

    def pretend():
        import sklearn

        sklearn.__version__ = "1.2.0"

    client.run(pretend)
    with pytest.raises(InputError, match=r"other versions.*sklearn 1\.2\.0"):
        run(rows, tmp_path / "run", execution={"scheduler": address})
    assert not list(tmp_path.glob("run/cache/*"))


AFTER_JOBLIB = """
import joblib, multiprocessing, psutil, selector

def job():
    before = set(psutil.Process().children(recursive=True))
    print(selector.run("job.yaml").results["failed"], set(psutil.Process().children(recursive=True)) - before)

joblib.Parallel(2)(joblib.delayed(abs)(n) for n in range(4))
job()
daemon = multiprocessing.get_context("fork").Process(target=job, daemon=True)
daemon.start()
daemon.join()
"""


def test_after_joblib_and_inside_a_daemon_a_run_ends_and_leaves_no_process(rows, tmp_path):
    bagging = {"model": "sklearn.ensemble.BaggingClassifier", "params": {"n_jobs": 2}}
    write_job(tmp_path, rows, candidates={"bag": bagging}, execution={"fit_timeout": 60}, validation={"folds": 2})
    done = subprocess.run(
        [sys.executable, "-c", AFTER_JOBLIB], cwd=tmp_path, capture_output=True, text=True, timeout=200
    )
    assert done.stdout.splitlines() == ["[] set()"] * 2, done.stderr


def test_a_process_that_an_estimator_starts_ends_with_its_worker():
    pool = Pool(lambda _: subprocess.Popen(["sleep", "600"]).pid, 1, fork=True, timeout=None)
    started = psutil.Process(pool.do(None))
    pool.close()
    assert wait_for(lambda: gone(started), 10)


def test_storing_does_not_count_against_the_timeout():
    def work(stops_the_clock):
        if stops_the_clock:
            worker.stop_the_clock()
        time.sleep(1.5 if stops_the_clock else 60)
        return "done"

    pool = Pool(work, 2, fork=True, timeout=1)
    pool.submit("storing", True)
    pool.submit("fitting", False)
    outcomes = dict(pool.collect(60) for _ in range(2))
    pool.close()
    assert outcomes["storing"] == "done" and "fit_timeout" in outcomes["fitting"].message


def test_an_unreachable_scheduler(job, tmp_path):
    done = command("run", job[0], "--set", f"execution.scheduler=tcp://127.0.0.1:{free_port()}", cwd=tmp_path, status=2)
    assert "cannot reach a Dask scheduler" in done.stderr


def test_a_full_disk_or_a_failed_rerun_leaves_the_last_results(tmp_path):
    path = write_job(tmp_path, make_rows())
    command("run", path, "--out", "run", cwd=tmp_path)
    before = {file: file.read_bytes() for file in (tmp_path / "run").rglob("*") if file.is_file()}

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    again = ("run", path, "--out", "run", "--set")
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = command(*again, "costs.false_negative=9", cwd=tmp_path, status=1, preexec_fn=little_room, env=environment)
    assert "cannot write" in done.stderr
    assert "every candidate failed" in command(*again, "candidates.logistic.params.C=-1", cwd=tmp_path, status=1).stderr
    assert {file: file.read_bytes() for file in (tmp_path / "run").rglob("*") if file.is_file()} == before
