"""Rows from SQLite, and from the PostgreSQL server that SELECTOR_TEST_POSTGRESQL names."""

import io
import os
import uuid

import numpy as np
import pandas as pd
import pytest
import sqlalchemy
import yaml

import selector
from selector import InputError, Query
from selector.tables import database
from selector.tables.reading import read_batches, read_table
from selector.tables.table import Spelling
from selector.workflows.outputs import default_folder
from tests.support import command, command_json, config, make_rows, outcome, run

ROWS = make_rows(150)


@pytest.fixture
def postgresql():
    if not (url := os.environ.get("SELECTOR_TEST_POSTGRESQL")):
        assert not os.environ.get("CI"), "CI must start a server"
        pytest.skip("no PostgreSQL server is named in SELECTOR_TEST_POSTGRESQL")
    return url


@pytest.fixture(params=["sqlite", "postgresql"])
def stored(request, tmp_path):
    """The URL of a database, and the name of a table in it."""
    url = f"sqlite:///{tmp_path / 'rows.db'}" if request.param == "sqlite" else request.getfixturevalue("postgresql")
    name, engine = f"rows_{uuid.uuid4().hex}", sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    ROWS.to_sql(name, engine, index_label="n")
    yield url, name
    with engine.begin() as connection:
        connection.exec_driver_sql(f"drop table {name}")


def test_a_query_serves_training_predict_and_evaluate(tmp_path, stored):
    url, name = stored
    query = f"select a, b, kind, flag, y from {name} where kind not like '%:x' order by n;"
    result = run(None, tmp_path / "out", data={"sql": {"url": url, "query": query}})
    assert outcome(result.results) == outcome(run(ROWS).results)
    decided = pd.read_csv(io.StringIO(command("predict", "out", url, "--query", query, cwd=tmp_path).stdout))
    np.testing.assert_allclose(decided.p_bad, result.model.predict_proba(ROWS)[:, 1])
    found = command_json("evaluate", "out", url, "--query", query, cwd=tmp_path)
    assert found["cost"] == result.evaluate(Query(url, query))["cost"] == result.evaluate(ROWS)["cost"]


def test_an_endless_query_is_streamed(stored, monkeypatch):
    monkeypatch.setattr(database, "BATCH_ROWS", 50)
    endless = "with recursive each(n) as (select 1 union all select n + 1 from each) select n from each"
    batches = read_batches(Query(stored[0], endless.replace("each", "counted")), [], Spelling())
    assert [next(batches).frame.n.iloc[-1] for _ in range(3)] == [50, 100, 150]
    batches.close()


@pytest.mark.parametrize("statement", ["delete from {} returning *", "drop table {}", "select nothing_such from {}"])
def test_a_query_changes_nothing(stored, statement):
    url, name = stored
    with pytest.raises(InputError, match="cannot run the query"):
        read_table(Query(url, statement.format(name)), [], Spelling())
    assert len(read_table(Query(url, f"select * from {name}"), [], Spelling())) == 150


def test_postgresqls_own_types(postgresql):
    query = """select 1.234::numeric as price, n * 1234567890123456789 as who, interval '90 minutes' as waited,
        timestamptz '2024-01-01 12:00+02' as at, date '9999-12-31' as ends, gen_random_uuid() as key,
        '{"zone": 4}'::jsonb as address, '\\xff00'::bytea as blob from (values (1), (null)) as numbers(n)"""
    first = read_table(Query(postgresql, query), [], Spelling()).frame.iloc[0]
    assert (first.price, first.who, first.waited.total_seconds()) == (1.234, 1234567890123456789, 5400)
    assert (first["at"], first["address.zone"], first.blob) == (pd.Timestamp("2024-01-01 10:00Z"), 4, "ff00")
    assert uuid.UUID(str(first.key)).version == 4


def test_a_sqlite_path_is_relative_to_the_config(tmp_path):
    (tmp_path / "job").mkdir()
    job = tmp_path / "job" / "job.yaml"
    job.write_text(yaml.safe_dump(config({"sql": {"url": "sqlite:///rows.db", "query": "select * from t"}})))
    with pytest.raises(InputError, match="there is no SQLite file"):
        selector.run(job)
    ROWS.to_sql("t", sqlalchemy.create_engine(f"sqlite:///{job.parent / 'rows.db'}"), index=False)
    first = selector.run(job, out=tmp_path / "out", overrides=["execution.workers=0"])
    assert outcome(selector.run(tmp_path / "out" / "config.yaml").results) == outcome(first.results)


@pytest.mark.parametrize("in_environment", [False, True])
def test_no_password_reaches_a_run_folder(tmp_path, postgresql, monkeypatch, in_environment):
    url = sqlalchemy.make_url(postgresql)
    monkeypatch.setenv("DB_PASSWORD", url.password)
    written = postgresql
    if in_environment:
        written = f"postgresql://{url.username}:${{DB_PASSWORD}}@{url.host}:{url.port}/{url.database}"
    query = (
        "select n % 7 as x, case when n % 7 + n % 3 > 5 then 'bad' else 'good' end as y from generate_series(1, 99) n"
    )
    first = run(None, tmp_path, data={"sql": {"url": written, "query": query}})
    everything = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"generate_series" in everything
    assert url.password[:6].encode() not in everything
    assert outcome(selector.run(tmp_path / "config.yaml").results) == outcome(first.results)


def test_a_wrong_password_is_not_repeated(postgresql):
    url = sqlalchemy.make_url(postgresql)
    wrong = f"postgresql://{url.username}:hunter@2/x@{url.host}:{url.port}/{url.database}"
    with pytest.raises(InputError, match="password authentication failed") as caught:
        read_table(Query(wrong, "select 1"), [], Spelling())
    assert "hunter" not in str(caught.value)


@pytest.mark.parametrize(
    "data",
    [
        {"sql": "nothing://me:" + "hunter2" * 20 + "@host/db"},
        {"sql": {"url": "nothing://me:hunter2@host/db", "query": "select 1"}},
        {"sql": {"url": "me:hunter2@host/db", "query": "select 1"}},
        {"sql": {"url": ["nothing://host/db?password=hunter2"], "query": "select 1"}},
        {"path": "nothing://me:hunter2@host/db"},
    ],
)
def test_no_password_reaches_a_message(data):
    with pytest.raises(InputError) as caught:
        run(None, data=data)
    assert "hunter" not in str(caught.value)


def test_no_password_reaches_the_name_of_a_run_folder(tmp_path):
    assert "hunter" not in str(default_folder(tmp_path / "job.yaml", ["data.sql.url=nothing://me:hunter2@host/db"]))


def test_a_variable_that_is_not_set_is_named():
    with pytest.raises(InputError, match="environment variable NO_SUCH_VARIABLE"):
        run(None, data={"sql": {"url": "sqlite:///${NO_SUCH_VARIABLE}", "query": "select 1"}})
