"""A random typed table, and the ways to save one."""

import bz2
import gzip
import json
import lzma
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pyreadstat

from selector import Query

DATES = [
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%SZ",
    "%d/%m/%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d/%b/%Y:%H:%M:%S +0000",
    "%a %b %d %H:%M:%S +0000 %Y",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%a %b %d %Y %H:%M:%S GMT+0000 (Coordinated Universal Time)",
    "%d%b%Y:%H:%M:%S",
    "%Y%m%dT%H%M%S",
    "%Y%m%d %H%M%S",
    "%Y-%m-%d_%H-%M-%S",
    "%Y-%m-%d-%H.%M.%S.000000",
    "%B %d, %Y at %I:%M:%S %p",
    "%H:%M:%S %d.%m.%Y",
    "%Y年%m月%d日 %H:%M:%S",
]


def typed_table(seed, size=120):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "amount": (rng.lognormal(6, 2, size)).round(2),
            "score": rng.normal(size=size).round(4),
            "visits": rng.poisson(3, size),
            "town": rng.choice(["Köln", "New York", "Rio de Janeiro", "Oslo"], size),
            "member": rng.choice(["yes", "no"], size),
            "joined": pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.integers(10**8, size=size), "s"),
            "waited": pd.to_timedelta(rng.integers(3 * 86_400, size=size), "s"),
        }
    )
    for name in rng.choice(["amount", "score", "town", "joined"], 2, replace=False):
        rows[name] = rows[name].mask(rng.random(size) < 0.1)
    is_bad = rng.random(size) < 0.2 + 0.5 * (rows.score > 0)
    return rows.iloc[:, rng.permutation(rows.shape[1])].assign(y=np.where(is_bad, "bad", "good"))


def in_words(rows, rng, dates=DATES):
    """With dates and durations as text."""
    seconds = rows.waited.dt.total_seconds().astype(int)
    waited = [
        rows.waited.astype(str),
        rows.waited.map(lambda each: str(each.to_pytimedelta())),
        rows.waited.map(pd.Timedelta.isoformat),
        seconds.map(lambda each: f"{each // 3600}:{each // 60 % 60:02}:{each % 60:02}"),
        seconds.map(lambda each: f"{each // 3600}h {each // 60 % 60}m {each % 60}s"),
    ]
    return rows.assign(
        joined=rows.joined.dt.strftime(dates[rng.integers(len(dates))]), waited=waited[rng.integers(len(waited))]
    )


def _text(rows, rng):
    separator, decimal = rng.choice(list(",;\t|")), rng.choice(list(".,"))
    text = in_words(rows, rng).to_csv(index=False, sep=separator, decimal=decimal, na_rep="")
    return text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", *(["cp1252"] if max(text) <= "ÿ" else [])]))


def _packed(compress):
    return lambda rows, path, rng: path.write_bytes(compress(_text(rows, rng)))


def _zip(rows, path, rng):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "About these rows")
        archive.writestr("__MACOSX/._rows.csv", b"\0\5")
        if rng.random() < 0.5:
            archive.writestr("export/rows.csv", _text(rows, rng))
        else:
            archive.writestr("export/rows.parquet", rows.to_parquet())


def _json(rows, path, rng):
    orient = rng.choice(["records", "split", "columns", "index", "table"])
    index = {"index": False} if orient in ("split", "table") else {}
    in_words(rows, rng).to_json(path, orient=orient, indent=int(rng.choice([0, 2])), **index)


def _json_lines(rows, path, rng):
    """Keys with no value are left out."""
    records = in_words(rows, rng).to_dict("records")
    lines = [json.dumps({key: value for key, value in each.items() if pd.notna(value)}) for each in records]
    path.write_text("\n".join(lines))


def _arff(rows, path, rng):
    rows = in_words(rows, rng, DATES[:1])
    kinds = {"joined": 'date "yyyy-MM-dd HH:mm:ss"', "waited": "string", "visits": "integer"}
    for name in ("town", "member", "y"):
        kinds[name] = "{" + ", ".join(map(repr, rows[name].dropna().unique())) + "}"
    header = [f"@ATTRIBUTE '{name}' {kinds.get(name, 'real')}" for name in rows]
    body = [",".join("?" if pd.isna(cell) else repr(cell) for cell in row) for row in rows.to_numpy().tolist()]
    path.write_text("\n".join(["% made up", "@RELATION rows", *header, "@DATA", *body]), encoding="utf-8")


def _aligned(rows, path, rng):
    cells = in_words(rows, rng, DATES[:2]).astype("string").fillna("").astype(object)
    if rng.random() < 0.5:
        path.write_text(cells.to_string(index=False), encoding="utf-8")
        return
    lines = [list(cells), *cells.to_numpy().tolist()]
    widths = [max(map(len, column)) + 2 for column in zip(*lines, strict=True)]
    path.write_text("\n".join("".join(map(str.ljust, line, widths)) for line in lines), encoding="utf-8")


def _stata(rows, path, rng):
    labelled = rows.assign(waited=rows.waited.astype(str), town=rows.town.astype("category"))
    labelled.to_stata(path, write_index=False, version=int(rng.choice([114, 118])))


def _with_text_durations(write):
    return lambda rows, path, rng: write(rows.assign(waited=rows.waited.astype(str)), path)


def _sas_transport(rows, path, rng):
    pyreadstat.write_xport(rows.assign(waited=rows.waited.astype(str)), path, file_format_version=5, table_name="rows")


def _folder(rows, path, rng):
    """Three files in two formats, each with its own order and case of columns."""
    path.mkdir()
    (path / "_SUCCESS").touch()
    rows[:50].to_csv(path / "part2.csv", index=False)
    rows[50:90].iloc[:, ::-1].rename(columns=str.upper).to_csv(path / "part10.csv.gz", index=False)
    rows[90:].to_parquet(path / "part11.parquet", index=False)


def _sqlite(rows, path, rng):
    with closing(sqlite3.connect(path)) as connection:
        in_words(rows, rng).to_sql("rows", connection, index=False)


SAVERS = {
    "t.csv": _packed(bytes),
    "t.csv.gz": _packed(gzip.compress),
    "t.bz2": _packed(bz2.compress),
    "t.tsv.xz": _packed(lzma.compress),
    "text.xls": _packed(bytes),
    "t.zip": _zip,
    "t.json": _json,
    "t.jsonl": _json_lines,
    "t.arff": _arff,
    "aligned.txt": _aligned,
    "r.txt": lambda rows, path, rng: in_words(rows, rng).to_csv(path, sep=" ", index=False, quoting=2),
    "t.parquet": lambda rows, path, rng: rows.to_parquet(path, row_group_size=50),
    "t.feather": lambda rows, path, rng: rows.to_feather(path, chunksize=50),
    "t.xlsx": _with_text_durations(lambda rows, path: rows.to_excel(path, index=False, startrow=2, startcol=1)),
    "t.dta": _stata,
    "t.sas7bdat": _with_text_durations(pyreadstat.write_sas7bdat),
    "t.xpt": _sas_transport,
    "t.sav": _with_text_durations(pyreadstat.write_sav),
    "parts": _folder,
    "t.db": _sqlite,
}


def save(rows, folder, name, seed):
    """Gives where the table then lives."""
    SAVERS[name](rows, folder / name, np.random.default_rng(seed))
    return Query(f"sqlite:///{folder / name}", "select * from rows") if name == "t.db" else [folder / name]
