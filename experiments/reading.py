"""Times reading a table from each format, beside the plain library calls that read the same file.

python -m experiments.reading [ROWS [FORMAT...]]
"""

import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pyarrow.csv
import pyarrow.feather
import pyarrow.json
import pyarrow.parquet
import pyreadstat
import scipy.io.arff
from python_calamine import CalamineWorkbook

from selector import Query
from selector.tables.inference import infer_features
from selector.tables.reading import read_table
from selector.tables.table import Spelling

REPEATS = 3


def make_table(size):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(size, 5)).round(4)).add_prefix("x")
    return rows.assign(
        amount=rng.lognormal(5, 1, size).round(2),
        visits=rng.poisson(4, size),
        plan=rng.choice(["basic", "plus", "family"], size),
        store=rng.choice([f"s{number}" for number in range(300)], size),
        y=rng.integers(2, size=size),
    )


def write_arff(rows, path):
    kinds = {name: "{" + ",".join(rows[name].unique()) + "}" for name in ("plan", "store")}
    header = "".join(f"@attribute {name} {kinds.get(name, 'numeric')}\n" for name in rows)
    path.write_text(f"@relation rows\n{header}@data\n{rows.to_csv(index=False, header=False)}")


def write_sqlite(rows, path):
    with closing(sqlite3.connect(path)) as connection:
        rows.to_sql("rows", connection, index=False)


def read_sqlite(path):
    with closing(sqlite3.connect(path)) as connection:
        return pd.read_sql("select * from rows", connection)


def write_csv(rows, path):
    rows.to_csv(path, index=False)


def arrow(reader):
    return lambda path: reader(path).to_pandas()


def arrow_engine(path):
    return pd.read_csv(path, engine="pyarrow")


# suffix -> how to write it, and the calls that give a DataFrame, or the library's own table where it has none
FORMATS = {
    "csv": (write_csv, [arrow(pyarrow.csv.read_csv), pd.read_csv]),
    "csv.gz": (write_csv, [arrow(pyarrow.csv.read_csv), pd.read_csv]),
    "csv.bz2": (write_csv, [arrow(pyarrow.csv.read_csv)]),
    "csv.xz": (write_csv, [arrow_engine]),
    "zip": (write_csv, [arrow_engine]),
    "txt": (
        lambda rows, path: np.savetxt(path, rows.to_numpy(), "%9s", header=" ".join(rows), comments=""),
        [lambda path: pd.read_csv(path, sep=r"\s+")],
    ),
    "parquet": (pd.DataFrame.to_parquet, [arrow(pyarrow.parquet.read_table), pd.read_parquet]),
    "feather": (pd.DataFrame.to_feather, [pyarrow.feather.read_feather]),
    "jsonl": (lambda rows, path: rows.to_json(path, orient="records", lines=True), [arrow(pyarrow.json.read_json)]),
    "json": (lambda rows, path: rows.to_json(path, orient="records"), [pd.read_json]),
    "arff": (write_arff, [scipy.io.arff.loadarff, lambda path: arff.loads(path.read_text())]),
    "dta": (lambda rows, path: rows.to_stata(path, write_index=False), [pd.read_stata]),
    "sas7bdat": (
        pyreadstat.write_sas7bdat,
        [lambda path: pd.read_sas(path, encoding="utf-8"), pyreadstat.read_sas7bdat],
    ),
    "sav": (pyreadstat.write_sav, [pyreadstat.read_sav]),
    "xlsx": (
        lambda rows, path: rows.to_excel(path, index=False),
        [lambda path: CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()],
    ),
    "db": (write_sqlite, [read_sqlite]),
}


def best_seconds(work):
    times = []
    while len(times) < REPEATS and sum(times) < 10:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def compare(suffix, rows, folder):
    write, readers = FORMATS[suffix]
    write(rows, path := folder / f"rows.{suffix}")
    where = Query(f"sqlite:///{path}", "select * from rows") if suffix == "db" else [path]
    library = min(best_seconds(lambda reader=reader: reader(path)) for reader in readers)
    reading = best_seconds(lambda: read_table(where, ["y"], Spelling()))
    table = read_table(where, ["y"], Spelling())
    typing = best_seconds(lambda: infer_features(table, list(table.frame), {}, ()))
    ratios = f"{reading / library:.2f} | {(reading + typing) / library:.2f}"
    print(f"| {suffix} | {library:.3f} | {reading:.3f} | {typing:.3f} | {ratios} |", flush=True)
    path.unlink()


if __name__ == "__main__":
    table = make_table(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    print("| Format | Library | Reading | Typing | Reading / library | With typing |")
    with tempfile.TemporaryDirectory() as scratch:
        for each in sys.argv[2:] or FORMATS:
            compare(each, table, Path(scratch))
