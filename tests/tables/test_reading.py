import csv
import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest

import selector
from selector import InputError
from selector.tables import files
from selector.tables.files import Layout
from selector.tables.inference import infer_features
from selector.tables.new_rows import Oddities, read_features
from selector.tables.reading import read_table
from selector.tables.table import Spelling
from tests.support import config, make_rows, outcome


def resave(rows, path, rng):
    """The table as one of many people would have saved it."""
    separator = rng.choice(",;\t|")
    comma, grouped, gap = rng.random() < 0.5, rng.random() < 0.5, rng.choice(["", "NA", "?", "n/a", "#N/A"])

    def cell(value):
        if not isinstance(value, float):
            return rng.choice([str, str.upper, " {} ".format])(str(value))
        text = gap if np.isnan(value) else format(value, ",.4f" if grouped else "")
        return text.translate(str.maketrans(".,", ",.")) if comma else text

    trailing = [""] * rng.randrange(2)
    lines = [[rng.choice([str, str.upper, " {}".format])(name) for name in rows] + trailing * rng.randrange(2)]
    lines += [[*map(cell, row), *trailing] for row in rows.astype(object).itertuples(index=False)]
    for _ in range(rng.randrange(3)):
        lines.insert(rng.randrange(1, len(lines) + 1), rng.choice([[], [""] * rows.shape[1]]))
    titles = rng.choice([[], [["Export für März"], []], [["Report", *[""] * (rows.shape[1] - 1)]], [["y"]]])
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, lineterminator=rng.choice(["\n", "\r\n", "\r"]), quoting=quoting).writerows(
        titles + lines
    )
    content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


def features_of(path, **spelling):
    table = read_table([path], ["y"], Spelling(**spelling))
    return infer_features(table, [name for name in table.frame if name.lower() != "y"], {}, set())


def column_from(folder, cells, separator=",", **spelling):
    pd.DataFrame({"x": cells, "y": 1}).to_csv(folder / "t.csv", index=False, sep=separator)
    return features_of(folder / "t.csv", **spelling)


@pytest.mark.parametrize("seed", range(60))
def test_resaved_tables_give_the_same_features(tmp_path, seed, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 700 if seed % 2 else 10**6)
    rows, path = make_rows(60, seed), tmp_path / ("t.csv" if seed % 5 else "t.csv.gz")
    resave(rows, path, random.Random(seed))
    features, left_out, notices = features_of(path)
    np.testing.assert_array_equal(features.numbers, rows[["a", "b", "flag"]].astype(float))
    assert [features.categories[0].levels[code] for code in features.codes[:, 0]] == rows.kind.tolist()
    assert (left_out, [notice.code for notice in notices]) == ({}, ["merged_spellings"])


@pytest.mark.parametrize("name", ["t.tsv", "t.csv.gz", "t.xlsx", "t.parquet"])
def test_every_format_gives_the_same_run_and_predictions(tmp_path, name):
    rows, path = make_rows(150), tmp_path / name
    if name == "t.xlsx":
        rows.to_excel(path, startrow=2, startcol=1, index=False)
    elif name == "t.parquet":
        rows.to_parquet(path)
    else:
        resave(rows, path, random.Random(name))
    rows = rows.assign(y=rows.y == "bad")
    clean = selector.run(config({"positive": True}), rows)
    found = selector.run(config({"path": path}))
    assert [row["cost"] for row in outcome(found.results)["ranking"]] == [clean.results["ranking"][0]["cost"]]
    decided = clean.model.apply(read_table([path], ["a"], Spelling())).decisions.actions
    np.testing.assert_array_equal(decided, clean.model.predict(rows))


def test_two_fitting_sheets_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        make_rows(10).to_excel(book, sheet_name="old")
        make_rows(20).to_excel(book, sheet_name="new")
    with pytest.raises(InputError, match=r"data\.sheet"):
        read_table([tmp_path / "t.xlsx"], ["y"], Spelling())
    assert len(read_table([tmp_path / "t.xlsx"], ["y"], Spelling(), Layout(sheet="New"))) == 20


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x,y\n1,a\n2\n3,b\n", "line 3: expected 2 cells like the header, found 1"),
        (b"x,y\n1,a\n2,5,b\n", "line 3: expected 2 cells like the header, found 3"),
        (b'x,y\n1,"a\n2,b\n3,b\n', "line 2: a quote is out of place"),
        (b'x,y\n1,"a\n2,b\n3,"b\n', "line 2: a quote is out of place"),
        (b'x,y\n1,"a\nb"\n\n2\n', "line 5: expected 2 cells like the header, found 1"),
        (b"x,x,y\n1,2,a\n", "more than one column called 'x'"),
        (b"x,y\n", "no data rows"),
        (b"", "no data rows"),
        (bytes(range(256)) * 9, "cannot read"),
        (b"x" * 5_000_000, "over the limit"),
        (b"y" + b",x" * 20_000, "20,001 columns, over the limit"),
    ],
    ids=range(11),
)
def test_broken_files_name_the_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table([tmp_path / "t.csv"], ["y"], Spelling())


def test_an_accent_deep_in_a_windows_file(tmp_path):
    (tmp_path / "t.csv").write_bytes(("x,y\n" + "plain,a\n" * 100_000 + "café,b\n").encode("cp1252"))
    assert read_table([tmp_path / "t.csv"], ["y"], Spelling()).frame.x.iloc[-1] == "café"


@pytest.mark.parametrize(("cells", "separator"), [(["1,234", "750"], ","), (["1.234", "750"], ";")])
def test_an_ambiguous_number_is_not_guessed(tmp_path, cells, separator):
    with pytest.raises(InputError, match=r"line 2, column 'x'.*data\.decimal"):
        column_from(tmp_path, cells, separator)
    assert {column_from(tmp_path, cells, separator, decimal=mark)[0].numbers[0, 0] for mark in ".,"} == {1.234, 1234}


def test_money_and_percentages(tmp_path):
    cells = ["$1,200.50", "(30)", "12.5%", "−4", "1\u00a0000", "１e３"]
    assert column_from(tmp_path, cells)[0].numbers[:, 0].tolist() == [1200.5, -30, 0.125, -4, 1000, 1000]


def test_a_stray_word_does_not_make_categories(tmp_path):
    features, _, notices = column_from(tmp_path, [*np.linspace(0, 1, 30), "oops"])
    assert features.columns[0].kind == "number"
    assert "line 32, column 'x': found 'oops'" in notices[0].message
    assert column_from(tmp_path, ["0", "1", "2", "3+"] * 9)[0].columns[0].levels == ("0", "1", "2", "3+")


def test_codes_keep_their_meaning_in_a_later_batch(tmp_path):
    columns = column_from(tmp_path, ["007", "7", "12"] * 5)[0].columns
    (tmp_path / "new.csv").write_text("x\n12\n7\n")
    features = read_features(read_table([tmp_path / "new.csv"], ["x"], Spelling()), columns, Oddities())
    assert [columns[0].levels[code] for code in features.codes[:, 0]] == ["12", "7"]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%d %b %Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%Y-%m-%dT%H:%M:%SZ",
        "%m/%d/%Y %I:%M %p",
    ],
)
def test_dates_in_their_usual_spellings(tmp_path, spelling):
    days = pd.date_range("2024-01-02", periods=40, freq="5D")
    features = column_from(tmp_path, days.strftime(spelling))[0]
    assert features.numbers[:, 0].tolist() == (days - pd.Timestamp(0)).days.tolist()


def test_day_and_month_are_never_guessed(tmp_path):
    with pytest.raises(InputError, match=r"data\.dates"):
        column_from(tmp_path, ["01/02/2024", "03/04/2024"])
    with pytest.raises(InputError, match="all one way"):
        column_from(tmp_path, ["13/02/2024", "03/14/2024"])
    features = column_from(tmp_path, ["01/02/2024", "03/04/2024"], dates="day_first")[0]
    assert features.numbers[:, 1].tolist() == [2, 4]


@pytest.mark.parametrize("seed", range(20))
def test_cells_equal_those_of_the_csv_module(tmp_path, seed):
    rng = random.Random(seed)
    words = ["plain", "a,b", 'say "hi"', "two\nlines", ', "', "é"]
    rows = [[rng.choice(words) for _ in range(3)] for _ in range(30)]
    separator = ", " if seed % 2 else ","
    lines = [
        separator.join('"' + cell.replace('"', '""') + '"' for cell in row) + "," * rng.randrange(3) for row in rows
    ]
    (tmp_path / "t.csv").write_text("\n".join(['"title\nin two lines"', "x,y,z", *lines]), encoding="utf-8")
    table = read_table([tmp_path / "t.csv"], ["y"], Spelling())
    expected = csv.reader(io.StringIO("\n".join(lines)), skipinitialspace=True)
    assert table.frame.to_numpy().tolist() == [row[:3] for row in expected]
    assert table.lines[-1] == 4 + sum(1 + line.count("\n") for line in lines[:-1])
