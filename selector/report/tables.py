"""Tables as rows of text, shared by the terminal, Markdown and HTML."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from selector.metrics.summary import SCORES
from selector.records import Json
from selector.report.text import METRIC_NAMES, count, number, percent, score, short


@dataclass(frozen=True)
class Column:
    title: str
    key: str
    show: Callable[[Json], str]


def _column(title: str, key: str, style: Callable[[float], str]) -> Column:
    return Column(title, key, lambda row: style(row[key]) if row.get(key) is not None else "–")


def leaderboard_columns(results: Json, wide: bool) -> list[Column]:
    metric, first = results["rank_by"], results["ranking"][0]
    columns = [_column("Cost a row", "cost", number)]
    if metric != "cost":
        columns.insert(0, _column(METRIC_NAMES[metric].capitalize(), metric, score))
    if "interval" in first:
        columns.insert(
            1,
            Column(
                "95% interval",
                metric,
                lambda row: " to ".join(map(number, row["interval"])) if "interval" in row else "–",
            ),
        )
    else:
        columns.append(_column("Total cost", "total_cost", short))
    columns.append(_column("Savings", "savings", percent))
    if "p_best" in first:
        columns.append(_column("P(best)", "p_best", lambda share: percent(share, 0)))
    if wide and any(row.get("threshold") is not None for row in results["ranking"]):
        columns.append(_column("Threshold", "threshold", number))
    names = {"recall": "Recall", "precision": "Precision"}
    if wide:
        names |= {"f1": "F1", "f_beta": "F-beta", "accuracy": "Accuracy"}
    elif "interval" in first:
        names = {"recall": "Recall"} if metric == "cost" else {}
    return columns + [_column(title, key, score) for key, title in names.items() if key != metric]


def baseline_rows(results: Json) -> list[Json]:
    """The cheapest constant decisions, shaped like leaderboard rows."""
    cheapest = sorted(results["baselines"], key=lambda row: row["cost"])[:3]
    return [row | {results["rank_by"]: row["value"]} for row in cheapest]


def marked_name(row: Json) -> str:
    return row["name"] if row.get("feasible", True) else f"{row['name']} (infeasible)"


def leaderboard(results: Json, wide: bool) -> list[list[str]]:
    """A header row, the candidates, then the constant decisions."""
    columns = leaderboard_columns(results, wide)
    rows = [
        [str(row.get("rank", "")), marked_name(row), *(column.show(row) for column in columns)]
        for row in [*results["ranking"], *baseline_rows(results)]
    ]
    return [["#", "Candidate", *(column.title for column in columns)], *rows]


def confusion(figures: Json) -> list[list[str]]:
    actions = list(next(iter(figures["confusion"].values())))
    rows = [[f"actual {actual}", *map(count, counts.values())] for actual, counts in figures["confusion"].items()]
    return [["decided:", *actions], *rows]


def numbered_confusion(figures: Json) -> list[list[str]]:
    """Narrower: the columns go by the numbers of the rows."""
    header, *rows = confusion(figures)
    numbers = [str(number) for number in range(1, len(rows) + 1)]
    body = [
        [f"{number} {name}", *row[1:]] for number, name, row in zip(numbers, figures["confusion"], rows, strict=True)
    ]
    return [["actual / decided", *numbers, *header[len(rows) + 1 :]], *body]


def dearest_mistakes(figures: Json, most: int = 12) -> list[list[str]]:
    """Stands in for a confusion matrix that is too large to read."""
    cells = [
        (cost, actual, action)
        for actual, row in figures["cell_costs"].items()
        for action, cost in row.items()
        if action != actual and figures["confusion"][actual][action]
    ]
    rows = [
        [actual, action, count(figures["confusion"][actual][action]), short(cost)]
        for cost, actual, action in sorted(cells, key=lambda cell: -cell[0])[:most]
    ]
    return [["Actual", "Decided", "Rows", "Cost"], *rows]


def class_metrics(figures: Json) -> list[list[str]]:
    entries: Sequence[tuple[str, Json]] = [
        *figures["per_class"].items(),
        *((f"{name} average", values) for name, values in figures["averages"].items()),
    ]
    rows = [[name, *(score(values[key]) for key in SCORES), count(values["support"])] for name, values in entries]
    return [["Class", "Precision", "Recall", "F1", "F-beta", "Rows"], *rows]
