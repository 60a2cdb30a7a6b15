"""Headers, extra rows, and what spreadsheets and Parquet files hold beside their cells."""

import datetime
import decimal
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

from selector import InputError
from selector.tables import files
from selector.tables.files import Layout
from selector.tables.formats import parquet
from selector.tables.inference import infer_features
from selector.tables.reading import read_batches, read_table
from selector.tables.table import Spelling
from selector.workflows.predict import predict_batches
from tests.support import codes, make_rows, plan_for, run

ROWS = make_rows(60)
TEXT = ROWS.to_csv(index=False)
HEADER, BODY = TEXT.split("\n", 1)


def read(folder, text, known="y", name="t.csv", **layout):
    (folder / name).write_text(text, encoding="utf-8")
    return read_table([folder / name], [known], Spelling(), Layout(**layout))


def notices(table):
    return [notice.code for notice in table.notices]


@pytest.mark.parametrize("known", ["good", "y", "column_5"])
def test_a_first_row_of_data_is_not_taken_for_a_header(tmp_path, known):
    body = ROWS.sort_values("y", ascending=False).to_csv(index=False, header=False)
    with pytest.raises(InputError, match=r"no header.*data\.header"):
        read(tmp_path, body, known)


def test_names_can_be_given_or_numbered(tmp_path):
    assert read(tmp_path, BODY, header=tuple(ROWS)).frame.equals(read(tmp_path, TEXT).frame)
    assert read(tmp_path, TEXT, header=tuple(ROWS)).frame.equals(read(tmp_path, TEXT).frame)
    numbered = read(tmp_path, BODY, "column_5", header=False)
    assert (list(numbered.frame), len(numbered)) == ([f"column_{n}" for n in range(1, 6)], 60)
    with pytest.raises(InputError, match="5 columns where 2 are expected"):
        read(tmp_path, BODY, header=("a", "y"))


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("0,1,2\n" + "0.5,0.25,0\n0.7,3,2\n" * 9, "2"),
        ("400.5,401,class\n" + "0.5,0.25,a\n0.7,3,b\n" * 9, "class"),
        ("spam,text\n" + "spam,buy now\nham,see you\n" * 9, "spam"),
        ("2022,2023,2024\n" + "15,25,0\n17,3,1\n" * 9, "2024"),
    ],
)
def test_names_that_resemble_values_are_still_a_header(tmp_path, text, known):
    assert len(read(tmp_path, text, known)) == 18


def test_a_model_reads_new_files_with_or_without_the_header_that_training_lacked(tmp_path):
    (tmp_path / "train.csv").write_text(BODY)
    model = run(None, data={"path": tmp_path / "train.csv", "header": list(ROWS)}).model
    for rows, header in ((ROWS, False), (ROWS.drop(columns="y"), False), (ROWS.iloc[:, ::-1], True), (ROWS[:1], False)):
        rows.to_csv(tmp_path / "new.csv", index=False, header=header)
        np.testing.assert_allclose(model.predict_proba(tmp_path / "new.csv"), model.predict_proba(ROWS[: len(rows)]))


@pytest.mark.parametrize(
    "extra",
    [
        "Score,Balance,Kind of shop,Flagged,Outcome\n",
        "mm,EUR,,,\n",
        "A,B,C,D,E\nmm,EUR,,,\n",
        ",EUR,,,\n",
        "mm,EUR,name,0/1,0/1\n",
    ],
)
def test_further_header_rows_are_skipped_wherever_they_come(tmp_path, extra):
    lines = BODY.splitlines(keepends=True)
    table = read(tmp_path, f"{HEADER}\n{extra}{''.join(lines[:20])}\ufeff{HEADER}\n{extra}{''.join(lines[20:])}")
    assert table.frame.to_numpy().tolist() == read(tmp_path, TEXT).frame.to_numpy().tolist()
    assert notices(table) == ["second_header", "repeated_header"]


def test_a_first_row_with_remarks_is_data(tmp_path):
    assert len(read(tmp_path, f"{HEADER}\npending,see note,bar,True,good\n{BODY}")) == 61


def test_a_header_that_comes_again_in_another_order_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"line 62.*another order"):
        read(tmp_path, TEXT + ROWS.iloc[:, ::-1].to_csv(index=False))


@pytest.mark.parametrize("notes", [('"see above', '"as before'), ('"see above', 'a 5 inch"'), ('"fine" he said', '"')])
def test_quotes_in_tab_separated_text_are_characters(tmp_path, notes):
    cells = ["plain", notes[0], "plain", notes[1], '"quoted ""well"""']
    table = read(tmp_path, "note\ty\n" + "".join(f"{cell}\t1\n" for cell in cells))
    assert table.frame.note.tolist() == [*cells[:-1], 'quoted "well"']


def test_tab_separated_text_may_still_quote_tabs_and_line_ends(tmp_path):
    assert read(tmp_path, 'note\ty\n"a\tb"\t1\n"c\nd"\t0\n').frame.note.tolist() == ["a\tb", "c\nd"]


def test_a_few_rows_may_spill_into_unnamed_columns(tmp_path):
    lines = [line + ",,," for line in TEXT.splitlines()]
    lines[9] = lines[9][:-3] + ",more,text,"
    table = read(tmp_path, "\n".join(lines))
    assert table.frame.equals(read(tmp_path, TEXT).frame)
    assert "1 row(s) spill into columns that have no name, the first at line 10" in table.notices[0].message
    with pytest.raises(InputError, match="line 2: expected 5 cells"):  # a whole column with no name is no slip
        read(tmp_path, f"{HEADER},\n" + BODY.replace("\n", ",7\n"))


@pytest.mark.parametrize(
    "closing",
    [
        f"{ROWS.a.sum():.4f},{ROWS.b.sum():.2f},Total,,",
        f"{ROWS.a.sum():.4f},{ROWS.b.sum():.2f},,,",
        f',"{ROWS.b.sum():,.2f}",Grand total:,,',
        f",{ROWS.b.sum():.2f},,,",
        f"{ROWS.a.sum():.4f},{ROWS.b.sum():.2f},Summe,,\n{ROWS.a.mean():.4f},{ROWS.b.mean():.2f},Average,,",
    ],
)
def test_closing_totals_are_left_out(tmp_path, closing):
    table = read(tmp_path, TEXT + closing + "\n\n")
    assert (len(table), notices(table)) == (60, ["totals_row"])
    assert "line 62" in table.notices[0].message


@pytest.mark.parametrize("last", ["0.3,2500,Total,True,bad", "95,999999,bar,True,bad", ",,Total Wine,,", ",999999,,,"])
def test_a_last_row_that_is_only_odd_stays(tmp_path, last):
    assert len(read(tmp_path, TEXT + last)) == 61


@pytest.mark.parametrize("note", ["Source: CRM,,", "(3 rows affected)", "* in euros,,", ""])
@pytest.mark.parametrize("totals", ["Total,195,351", "Total (3 loans in all),195,350.70\nMax,70,200.30", "Total,195"])
def test_totals_are_found_above_a_note(tmp_path, totals, note):
    table = read(tmp_path, f"id,age,amount\nA,70,100.40\nB,60,200.30\nC,65,50\n{totals}\n{note}", "age")
    assert table.frame.id.tolist() == ["A", "B", "C"]


def test_a_short_file_loses_no_row_to_chance(tmp_path):
    text = "id,age,amount,city\nc1,n.k.,later,Rome\nc2,20,100,Oslo\nc3,30,200,Bern\nc4,31,0,Bern\nAll,44,300,Bern\n"
    assert len(read(tmp_path, text, "age")) == 5


@pytest.mark.parametrize(
    "text",
    [
        "name,type,role\nx,int,feature\ny,str,target\n\nx,z,y\n5,1,a\n7,2,b\n",
        "# columns: x, z, y\nx,z,y\n5,1,a\n7,2,b\n",
        "# y,x,z\na,5,1\nb,7,2\n",
        '"x"\t"y"\n"1"\t5\t"a"\n"2"\t7\t"b"\n',
        " x | y\n---+---\n 5 |a\n 7 |b\n(2 rows)\n",
    ],
)
def test_what_programs_write_around_a_header(tmp_path, text):
    frame = read(tmp_path, text).frame
    assert (frame.x.astype(int).tolist(), frame.y.tolist()) == ([5, 7], ["a", "b"])


def test_partly_labelled_numbers_stay_numbers(tmp_path):
    rows = pd.DataFrame({"years": np.arange(60) % 30, "sex": np.arange(60) % 2})
    labels = {"years": {0: "None", 29: "29 or more"}, "sex": {0: "man", 1: "woman"}}
    rows.to_stata(tmp_path / "t.dta", value_labels=labels, write_index=False)
    features = infer_features(read_table([tmp_path / "t.dta"], [], Spelling()), list(rows), {}, set())[0]
    assert (features.numbers[:, 0].tolist(), features.categories[0].levels) == (rows.years.tolist(), ("man", "woman"))


def test_totals_get_no_place_among_the_top_of_a_long_file(tmp_path, monkeypatch):
    model, rows = run(make_rows(300)).model, make_rows(3000, 1).drop(columns="y")
    rows = rows.assign(who=[f"k{n}" for n in rows.index])
    (tmp_path / "new.csv").write_text(rows.to_csv(index=False) + f"{rows.a.sum()},{rows.b.sum()},,,Total\n")
    monkeypatch.setattr(files, "BLOCK_BYTES", 10_000)
    tables = read_batches([tmp_path / "new.csv"], ["a"], Spelling())
    said = predict_batches(model, tables, out := io.BytesIO(), ["who"], model.capacity(5, None), False)
    assert pd.read_csv(io.BytesIO(out.getvalue())).who.tolist() == rows.who.tolist()
    assert "totals_row" in [notice.code for notice in said]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"size" "y"\n"1" 2.5 "a b"\n"2" 3 "c"\n', {"Unnamed: 0": ["1", "2"], "size": ["2.5", "3"], "y": ["a b", "c"]}),
        ("Report\n\n  size  y\n------ --\n   2.5  a\n 13.25  b\n", {"size": ["2.5", "13.25"], "y": ["a", "b"]}),
        ("# size y\n   2.500    1.000\n  13.250    0.000\n", {"size": ["2.500", "13.250"], "y": ["1.000", "0.000"]}),
        ("size y\n2,5 a\n13,25 b\n", {"size": ["2,5", "13,25"], "y": ["a", "b"]}),
        (
            "loan amount      town  y\n          5  New York  a\n         70  Le Havre  b\n",
            {"loan amount": ["5", "70"], "town": ["New York", "Le Havre"], "y": ["a", "b"]},
        ),
    ],
)
def test_text_with_spaces_between_its_columns(tmp_path, text, expected):
    assert read(tmp_path, text, name="t.txt").frame.to_dict("list") == expected


def workbook(path, rows, change=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(path)
    return read_table([path], ["y"], Spelling())


def test_merged_cells_hold_their_value_throughout(tmp_path):
    def merge(book):
        for cells in ("A1:C1", "A2:B2", "C2:C3", "A4:A6"):
            book.active.merge_cells(cells)

    rows = [
        ["Stores"],
        ["Where", None, "y"],
        ["region", "size"],
        ["north", 1, 0],
        [None, 2, 1],
        [None, 3, 0],
        [None, 9, 1],
    ]
    table = workbook(tmp_path / "t.xlsx", rows, merge)
    assert list(table.frame) == ["region", "size", "y"]
    assert table.frame.region.fillna("").tolist() == ["north", "north", "north", ""]


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    def hide_a_copy(book):
        copy = book.copy_worksheet(book.active)
        copy.title, copy.sheet_state = "old", "hidden"
        copy.append([3, 1])

    assert len(workbook(tmp_path / "t.xlsx", [["x", "y"], [1, 0], [5, 1]], hide_a_copy)) == 2
    assert len(read_table([tmp_path / "t.xlsx"], ["y"], Spelling(), Layout(sheet="old"))) == 3


def test_formulas_without_values_are_named_as_such(tmp_path):
    rows = ROWS[["a", "y"]].assign(double=[f"=A{n + 2}*2" for n in ROWS.index], empty=None)
    workbook(tmp_path / "t.xlsx", [list(rows), *rows.to_numpy().tolist()])
    with pytest.raises(InputError, match="'double' holds formulas with no stored values"):
        plan_for(None, data={"path": tmp_path / "t.xlsx"})
    plan = plan_for(None, data={"path": tmp_path / "t.xlsx", "drop": "double"})
    assert plan.dataset.left_out == {"double": "dropped", "empty": "constant"}


@pytest.mark.parametrize("name", ["t.parquet", "t.feather", "t.jsonl"])
def test_long_ids_are_copied_exactly(tmp_path, name):
    ids = [1234567890123456789, None, 17]
    rows = ROWS[:3].assign(who=pd.array(ids, "Int64"))
    table = pa.Table.from_pandas(rows).replace_schema_metadata()
    if name == "t.jsonl":
        (tmp_path / name).write_text("\n".join(map(json.dumps, table.to_pylist())))
    else:
        (pa.parquet.write_table if name == "t.parquet" else pa.feather.write_feather)(table, tmp_path / name)
    tables = read_batches([tmp_path / name], [], Spelling())
    predict_batches(run(ROWS).model, tables, out := io.BytesIO(), ["who"], None, False)
    assert [line.split(",")[0] for line in out.getvalue().decode().splitlines()[1:]] == [str(ids[0]), "", "17"]


@pytest.mark.parametrize("kind", ["range", "stored", "also a column"])
def test_a_named_index_is_a_column_in_every_batch(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 25)
    rows = ROWS.set_axis(pd.RangeIndex(100, 220, 2, name="who"))
    if kind != "range":
        rows = rows.reset_index().sample(frac=1, random_state=0).set_index("who", drop=kind == "stored")
    rows.to_parquet(tmp_path / "t.parquet")
    batches = list(read_batches([tmp_path / "t.parquet"], [], Spelling()))
    assert [who for batch in batches for who in batch.frame.who] == rows.index.tolist()
    assert [batch.frame.shape[1] for batch in batches] == [6, 6, 6]


def test_every_type_of_parquet_column_can_be_trained_on(tmp_path):
    rng = np.random.default_rng(0)
    extra = {
        "blob": [rng.bytes(16) for _ in ROWS.index],
        "named": [b"north", b"south"] * 30,
        "price": [decimal.Decimal(int(n)) / 1000 for n in rng.integers(1000, 9000, 60)],
        "at": [datetime.time(n % 24, n) for n in ROWS.index],
        "ends": [datetime.date(9999, 12, 31) if n % 3 else datetime.date(2020, 1, 1 + n // 2) for n in ROWS.index],
        "tags": [["a"] * (n % 3) for n in ROWS.index],
        "address": [{"zone": n % 4} for n in ROWS.index],
    }
    pa.parquet.write_table(pa.table(ROWS.to_dict("list") | extra), tmp_path / "t.parquet")
    result = run(None, data={"path": tmp_path / "t.parquet"})
    about = result.results["data"]
    assert about["left_out"] == {"blob": "id_like", "tags": "nested"}
    expected = {"named": "category", "price": "number", "at": "number", "ends": "date", "address.zone": "number"}
    assert about["features"].items() >= expected.items()
    assert "stray_values" not in codes(result)
