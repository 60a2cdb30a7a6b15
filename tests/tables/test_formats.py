"""The same table, wherever it lives and however it is spelled."""

import random

import numpy as np
import pandas as pd
import pytest

import selector
from selector import InputError
from selector.tables import files
from selector.tables.inference import infer_features
from selector.tables.reading import read_batches, read_table
from selector.tables.table import Spelling
from tests.support import run
from tests.tables.saving import DATES, SAVERS, save, typed_table


@pytest.mark.parametrize("name", SAVERS)
def test_a_random_table_reads_back_as_it_was(tmp_path_factory, name):
    for seed in range(6):
        rows = typed_table(seed)
        table = read_table(save(rows, tmp_path_factory.mktemp("t"), name, seed), ["y"], Spelling())
        features, left_out, notices = infer_features(table, [table.header(each) for each in rows], {}, set())
        assert (left_out, notices, table.notices, table.frame.shape) == ({}, [], (), rows.shape)
        found = {column.name.lower(): (column, block[:, 0]) for column, block in features.blocks()}
        expected = rows.assign(
            member=rows.member == "yes",
            joined=(rows.joined - pd.Timestamp(0)).dt.total_seconds() / 86_400,
            waited=rows.waited.dt.total_seconds(),
        )
        for each, (column, values) in found.items():
            if each in ("town", "y"):
                assert np.array(column.levels)[values].tolist() == rows[each].fillna("").str.lower().tolist()
            else:
                np.testing.assert_allclose(values, expected[each].astype(float), rtol=1e-11, err_msg=each)


@pytest.fixture(scope="module")
def model():
    return run(typed_table(100, 400)).model


@pytest.mark.parametrize("name", SAVERS)
def test_new_rows_get_the_same_probabilities_from_every_format(tmp_path, model, name):
    rows = typed_table(7)
    np.testing.assert_allclose(model.predict_proba(save(rows, tmp_path, name, 7)), model.predict_proba(rows), atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_a_rows_decision_does_not_depend_on_its_neighbours(tmp_path, seed):
    """Each cell is spelled in a way of its own. Rows may be asked about, but never read in another way."""
    rng = random.Random(seed)
    training = typed_table(seed, 300)
    training.assign(joined=training.joined.dt.strftime(DATES[2])).to_csv(
        tmp_path / "train.csv", index=False, sep=";", decimal=","
    )
    model = run(None, data={"path": tmp_path / "train.csv"}).model

    def spelled(value):
        if isinstance(value, pd.Timestamp):
            return value.strftime(rng.choice(DATES if rng.random() < 0.2 else DATES[2:3]))
        if isinstance(value, float):
            return rng.choice([str(value), str(value).replace(".", ","), f"{value:.3f}", f"{value:,.0f}", "pending"])
        return rng.choice([value, value, value, "maybe", "TRUE"]) if isinstance(value, str) else value

    rows = typed_table(seed + 50, 12).astype(object).map(spelled)
    seen = {}
    for chosen in [[row] for row in rows.index] + [rng.sample(list(rows.index), rng.randint(2, 4)) for _ in range(20)]:
        rows.loc[chosen].to_csv(tmp_path / "new.csv", index=False, sep=";,"[seed % 2])
        try:
            probabilities = model.predict_proba(tmp_path / "new.csv")[:, 1]
        except InputError:
            continue
        for row, probability in zip(chosen, probabilities, strict=True):
            seen.setdefault(row, []).append(probability)
    assert sum(len(each) > 1 for each in seen.values()) >= 3
    assert [rows.loc[row].to_dict() for row, each in seen.items() if np.ptp(each) > 1e-12] == []


@pytest.mark.parametrize("name", ["t.csv", "t.bz2", "t.jsonl", "aligned.txt", "r.txt", "t.arff"])
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, name):
    rows = typed_table(3, 300)
    rows["town"] = rows.town.str.replace("Oslo", "Ωμέγα😀")
    for seed in range(3):
        monkeypatch.setattr(files, "BLOCK_BYTES", 1 << 23)
        where = save(rows, tmp_path, name, seed + 20)
        whole = read_table(where, ["y"], Spelling())
        monkeypatch.setattr(files, "BLOCK_BYTES", 9000 + 4 * seed)
        batches = list(read_batches(where, ["y"], Spelling()))
        assert len(batches) > 1 or name == "t.arff"
        pd.testing.assert_frame_equal(
            pd.concat([batch.frame for batch in batches], ignore_index=True), whole.frame, check_like=True
        )
        assert np.concatenate([batch.lines for batch in batches]).tolist() == whole.lines.tolist()


PIECES = [
    *'",;\t| \n\n\r',
    '""',
    "y",
    "x",
    "1",
    "0",
    "1,5",
    "1.234",
    "NA",
    "Total",
    "12:30",
    "01/02/2024",
    "é",
    "\ufeff",
]
PIECES += [
    "9999-12-31",
    "1e999",
    "-",
    "---",
    "# ",
    "{",
    "[",
    "03.2024",
    "P1D",
    "99999999999999999999",
    "yes",
    "@relation",
]


@pytest.mark.parametrize("seed", range(12))
def test_fuzzed_text_gives_a_table_or_a_clear_error(tmp_path, seed):
    rng, outcomes = random.Random(seed), []
    for _ in range(40):
        separator = rng.choice(",;\t| ")
        lines = [["x", "y", "z"], *([rng.choice(PIECES[12:]), rng.choice("01"), "5"] for _ in range(rng.randrange(9)))]
        text = list("\n".join(map(separator.join, lines)))
        for _ in range(rng.choice([0, 1, 2, 5, 30])):
            position = rng.randrange(len(text) + 1)
            text[position : position + rng.randrange(3)] = [rng.choice(PIECES)]
        content = "".join(text).encode(rng.choice(["utf-8", "utf-16", "cp1252"]), "replace")
        (tmp_path / "t.csv").write_bytes(content + rng.randbytes(rng.choice([0, 0, 0, 3])))
        try:
            table = read_table([tmp_path / "t.csv"], ["y"], Spelling())
            infer_features(table, list(table.frame), {}, set())
            outcomes.append(len(table) == len(table.frame) > 0)
        except InputError as error:
            # That wording is kept for what a library raises, which for text would be a fault of the reader.
            assert "text, but damaged" not in str(error), content
    assert len(outcomes) > 5
    assert all(outcomes)


@pytest.mark.parametrize(
    "name", ["t.csv.gz", "t.tsv.xz", "t.zip", "t.parquet", "t.feather", "t.xlsx", "t.dta", "t.sav"]
)
def test_a_file_that_was_cut_short_says_so(tmp_path, name):
    (path,) = save(typed_table(0), tmp_path, name, 0)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"it seems to be .* damaged or cut short"):
        selector.run({"data": {"path": path, "target": "y"}, "rank_by": "f1"})
