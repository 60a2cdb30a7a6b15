"""A run's results in each format. All of them need only results.json."""

import csv
import io
import json
from pathlib import Path
from typing import Literal, get_args

from selector.core.documents import Json, json_text
from selector.core.errors import InputError, suggestion
from selector.core.files import write_whole
from selector.core.results.comparison import Comparison
from selector.core.results.evaluation import Evaluation
from selector.core.results.run import Results
from selector.report.text import spreadsheet_text

Format = Literal["html", "md", "csv", "json"]
_BY_SUFFIX: dict[str, Format] = {".html": "html", ".htm": "html", ".csv": "csv", ".json": "json"}
_COLUMNS = (
    *("rank", "name", "cost", "total_cost", "savings", "interval_low", "interval_high", "p_best", "feasible"),
    *("threshold", "raw_threshold", "accuracy", "precision", "recall", "f1", "f_beta", "specificity", "mcc"),
    *("roc_auc", "average_precision", "brier", "fit_seconds", "params"),
)


def format_for(path: Path | None) -> Format:
    return _BY_SUFFIX.get(path.suffix.lower(), "md") if path else "md"


def leaderboard_rows(results: Results) -> list[Json]:
    rows = (vars(row) | {"interval_low": row.interval[0], "interval_high": row.interval[1]} for row in results.ranking)
    return [{column: row[column] for column in _COLUMNS} for row in rows]


def render(results: Results, format: str) -> str:
    format = "md" if format == "markdown" else format
    if format not in get_args(Format):
        raise InputError(f"there is no report format {format!r}. {suggestion(str(format), get_args(Format))}")
    if format == "json":
        return json_text(results)
    if format == "csv":
        text = io.StringIO()
        writer = csv.DictWriter(text, _COLUMNS, lineterminator="\n")
        writer.writeheader()
        for row in leaderboard_rows(results):
            writer.writerow(row | {"name": spreadsheet_text(row["name"]), "params": json.dumps(row["params"])})
        return text.getvalue()
    if format == "md":
        from selector.report.markdown import markdown

        return markdown(results)
    from selector.report.page import page

    return page(results)


def page_of(found: Evaluation | Comparison) -> str:
    from selector.report.page import comparison_page, evaluation_page

    return evaluation_page(found) if isinstance(found, Evaluation) else comparison_page(found)


def write_beside(out: Path, found: Evaluation | Comparison) -> None:
    """In addition to what the command prints."""
    write_whole(out, (json_text(found) if format_for(out) == "json" else page_of(found)).encode())
