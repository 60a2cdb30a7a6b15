"""Sets of files, archives, standard input, and tables from Python."""

import gzip
import io
import pickle
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pytest
import scipy.sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import selector
from selector import InputError
from selector.core import limits
from selector.tables import files
from selector.tables.files import Layout
from selector.tables.numbers import parse_numbers
from selector.tables.reading import read_table
from selector.tables.table import Spelling
from tests.support import COSTS, command, command_json, drawn, make_rows, outcome, plan_for, run, write_job

ROWS = make_rows(120)


def read(*paths, **layout):
    return read_table(paths, ["y"], Spelling(), Layout(**layout))


def test_a_list_a_pattern_and_a_folder_give_the_run_of_one_file(tmp_path):
    folder = tmp_path / "parts [new]"
    folder.mkdir()
    ROWS[:70].to_csv(folder / "m9.csv", index=False)
    ROWS[70:].iloc[:, ::-1].to_csv(folder / "m10.csv", index=False, sep=";", decimal=",")
    expected = outcome(run(ROWS).results)
    for path in (folder, folder / "m*.csv", [folder / "m9.csv", folder / "m1*", folder / "m10.csv"]):
        assert outcome(run(None, data={"path": path}).results) == expected


def test_messages_name_the_file_among_many(tmp_path):
    ROWS.to_csv(tmp_path / "a.csv", index=False)
    ROWS.assign(note=1, cost=["1"] * 119 + ["dear"]).to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(InputError, match=r"a\.csv has no column 'note', which .*b\.csv has"):
        plan_for(None, data={"path": tmp_path})
    assert len(plan_for(None, data={"path": tmp_path, "drop": ["note", "cost"]}).dataset) == 240
    assert read(tmp_path).place(239).endswith("b.csv, line 121")


def test_files_that_disagree_on_the_decimal_mark_are_each_read_their_way(tmp_path):
    (tmp_path / "a.csv").write_text("x,z,y\n1.250,0.5,a\n")
    (tmp_path / "b.csv").write_text("x;z;y\n1.250;0,5;b\n")
    assert parse_numbers(read(tmp_path), "x")[0].tolist() == [1.25, 1250]


def test_a_folder_says_what_it_leaves_out(tmp_path):
    (tmp_path / "2023").mkdir()
    for name in ("a.csv", "license-holders.csv", "README.txt", "2023/b.csv"):
        ROWS.to_csv(tmp_path / name, index=False)
    assert "Read 2 file(s)" in read(tmp_path).notices[0].message
    assert "not '2023', 'README.txt'" in read(tmp_path).notices[0].message
    ROWS.to_csv(tmp_path / "a.csv.gz", index=False)
    with pytest.raises(InputError, match="both packed and unpacked"):
        read(tmp_path)


def test_arff_with_an_empty_column_and_with_a_slip(tmp_path):
    text = "@relation r\n@attribute c {1,2,3}\n@attribute x real [0.0, 5.0]\n@attribute y {a,b}\n@data\n?,1.5,a,\n"
    (tmp_path / "t.arff").write_text(text)
    assert read(tmp_path / "t.arff").frame.x.tolist() == [1.5]
    (tmp_path / "t.arff").write_text(text + "?,2,c\n")
    with pytest.raises(InputError, match="line 7"):
        read(tmp_path / "t.arff")


def test_partition_folders_are_columns(tmp_path):
    ROWS.to_parquet(tmp_path / "rows", partition_cols=["y", "kind"])
    found = read(tmp_path / "rows").frame.sort_values("a", ignore_index=True)
    pd.testing.assert_frame_equal(found[list(ROWS)], ROWS.sort_values("a", ignore_index=True))


def test_an_archive_of_several_tables_needs_a_choice(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("train.csv", ROWS.to_csv(index=False))
        archive.writestr("test.csv", ROWS[:10].to_csv(index=False))
    with pytest.raises(InputError, match=r"holds 'test\.csv', 'train\.csv'\. Name one"):
        read(tmp_path / "t.zip")
    assert [len(read(tmp_path / "t.zip" / name)) for name in ("train.csv", "*")] == [120, 130]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x" * 50_000_000, "a line over the limit"),
        (b"y" + b",x" * 30_000, "30,001 columns"),
        (b"[" + b'{"y": 1},\n' * 200_000, "the limit for a file that must be"),
        (b"PAR1\x15" + bytes(2_000_000), "the limit for a file that must be"),
        (b"x,y\n" + b"1,2\n" * 300_000, "cells, the limit"),
    ],
    ids=range(5),
)
def test_limits_apply_to_what_is_unpacked(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", 1_000_000)
    monkeypatch.setattr(limits, "TABLE_CELLS", 500_000)
    (tmp_path / "t.gz").write_bytes(gzip.compress(content, 1))
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.gz")


@pytest.mark.parametrize(
    ("content", "seems"),
    [
        (pickle.dumps(ROWS), "a Python pickle"),
        (b"SQLite format 3\0" + bytes(99), "a SQLite database"),
        (b"\n<!DOCTYPE html>\n<html><body>Sign in", "a web page"),
        (b"%PDF-1.7\n", "a PDF document"),
        (gzip.compress(b"X\n\0\0\0\3"), "R data"),
        (bytes(range(256)), "binary data"),
    ],
    ids=range(6),
)
def test_a_file_that_is_no_table_is_called_what_it_is(tmp_path, content, seems):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"it seems to be {seems}"):
        read(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"count": 2, "results": [{"x": 1, "y": "a"}, {"y": "b"}]}', {"x": [1, None], "y": ["a", "b"]}),
        ('{"x": 1, "y": "a"}\n{"x": "none", "y": "b"}\n', {"x": ["1", "none"], "y": ["a", "b"]}),
        ('[{"who": {"age": 4}, "y": "2024-01-01"}]', {"who.age": [4], "y": ["2024-01-01"]}),
        ('[{"y": "},{"}, {"y": "b"}]', {"y": ["},{", "b"]}),
        ('{"fields": [{"id": "y"}], "result": {"records": [{"y": "a"}]}}', {"y": ["a"]}),
        ('[{"o": {"x": 1}, "y": "a"}, {"o": {"x": "n/a"}, "y": "b"}]', {"o.x": ["1", "n/a"], "y": ["a", "b"]}),
        ('{"x": [1, 2], "y": ["a", "b"]}', {"x": [1, 2], "y": ["a", "b"]}),
        ('[["x", "y"], [1, "a"]]', {"x": [1], "y": ["a"]}),
        ('{"x": 1, "y": "a"}', {"x": [1], "y": ["a"]}),
    ],
)
def test_shapes_of_json(tmp_path, text, expected):
    (tmp_path / "t.json").write_text(text)
    assert read(tmp_path / "t.json").frame.to_dict("list") == expected


def test_broken_json_names_its_line(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"y": 1}\n{"y": 2}\n{"y": 3,}\n')
    with pytest.raises(InputError, match=r"line 3, character \d+: not valid JSON"):
        read(tmp_path / "t.jsonl")


def test_an_accent_in_a_later_block_of_a_windows_file(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 400)
    (tmp_path / "t.csv").write_bytes(("x,y\n" + "plain,a\n" * 500 + "café – 5 €,b\n").encode("cp1252"))
    assert read(tmp_path / "t.csv").frame.x.iloc[-1] == "café – 5 €"


def test_a_named_encoding_serves_new_files_too(tmp_path):
    rows = ROWS.assign(kind=ROWS.kind.map({"café": "кафе", "bar": "бар", "shop": "магазин"}))
    rows.to_csv(tmp_path / "windows.csv", index=False, encoding="cp1251")
    rows.to_csv(tmp_path / "unicode.csv", index=False)
    model = run(None, data={"path": tmp_path / "windows.csv", "encoding": "Windows-1251"}).model
    for name in ("windows.csv", "unicode.csv"):
        np.testing.assert_allclose(model.predict_proba(tmp_path / name), run(rows).model.predict_proba(rows))
    with pytest.raises(InputError, match="unknown encoding 'russian'"):
        run(rows, data={"encoding": "russian"})


def test_commands_take_standard_input_and_several_files(tmp_path):
    result = selector.run(write_job(tmp_path, ROWS, execution={"workers": 0}), out=tmp_path / "out")
    lines = ROWS.to_json(orient="records", lines=True)
    decided = pd.read_csv(io.StringIO(command("predict", "out", "-", cwd=tmp_path, input=lines).stdout))
    np.testing.assert_allclose(decided.p_bad, result.model.predict_proba(ROWS)[:, 1])
    ROWS[:30].to_parquet(tmp_path / "more.parquet")
    assert command_json("evaluate", "out", "rows.csv", "more.parquet", cwd=tmp_path)["rows"] == 150


@pytest.mark.parametrize("convert", [polars.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_tables_keep_their_names(convert):
    rows = ROWS.astype({"kind": "category"}).assign(day=pd.date_range("2024-01-01", periods=120)[::-1])
    expected, found = run(rows), run(convert(rows))
    assert outcome(found.results) == outcome(expected.results)
    pd.testing.assert_frame_equal(found.model.decide(convert(rows.iloc[:, ::-1])), expected.model.decide(rows))
    features = convert(rows.drop(columns="y"))
    fitted = selector.CostSelector(COSTS, positive="bad", candidates=["logistic"]).fit(features, convert(rows)["y"])
    assert fitted.feature_names_in_.tolist() == list(rows.drop(columns="y"))
    assert fitted.predict(features).tolist() == expected.model.predict(rows).tolist()


def test_a_sparse_matrix_is_never_made_dense():
    rng = np.random.default_rng(0)
    words = np.minimum(rng.zipf(1.3, (3000, 12)), 60_000) - 1
    matrix = scipy.sparse.coo_array((np.ones(words.size), (np.arange(3000).repeat(12), words.ravel())), (3000, 60_000))
    labels = drawn(rng, matrix @ rng.normal(size=60_000) - 1)
    train, test = matrix.tocsr()[:2000], matrix.tocsc()[2000:]
    candidates = {"logistic": {}, "lightgbm": {"params": {"n_estimators": 10}}, "naive_bayes": {}}
    tracemalloc.start()
    fitted = selector.CostSelector(COSTS, positive="bad", candidates=candidates, validation={"folds": 2})
    chances = fitted.fit(train, labels[:2000]).predict_proba(test)[:, 0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2000 * 60_000 / 10
    theirs = LogisticRegression(max_iter=500).fit(train, labels[:2000]).predict_proba(test)[:, 0]
    assert roc_auc_score(labels[2000:] == "bad", chances) > roc_auc_score(labels[2000:] == "bad", theirs) - 0.02
    assert [each["name"] for each in fitted.results_["failed"]] == ["naive_bayes"]  # it takes dense rows only
