"""Tables as rows of text, shared by the terminal, Markdown and HTML."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from selector.core.results.evaluation import Evaluation
from selector.core.results.figures import Baseline, Figures, MatrixRanking, RankedFigures
from selector.core.results.ranking import RankedCandidate
from selector.core.results.run import Results
from selector.core.results.search import SearchResult
from selector.report.sums import may_claim_saving
from selector.report.text import METRIC_NAMES, number, percent, score, short
from selector.report.words import whole_matrix, whole_rows

WIDEST_MATRIX = 12  # classes or actions; with more, the dearest mistakes stand in for it

Row = RankedFigures | Baseline
Leaderboard = Results | MatrixRanking


@dataclass(frozen=True)
class Column:
    title: str
    key: str  # the field that it is sorted by
    show: Callable[[Row], str]
    is_main: bool = False

    @property
    def weight(self) -> str:
        """A narrow page does without the minor columns, and a phone without the middling ones too."""
        if self.is_main:
            return "main"
        return "middling" if self.key in ("cost", "savings", "p_best", "recall", "precision") else "minor"


def _column(title: str, key: str, style: Callable[[float], str], ranked_by: bool = False) -> Column:
    """A baseline has few of a candidate's figures, and calls that of the ranking metric `value`."""

    def show(row: Row) -> str:
        value = row.value if ranked_by and isinstance(row, Baseline) else getattr(row, key, None)
        return "–" if value is None else style(value)

    return Column(title, key, show, ranked_by)


def _interval(row: Row) -> str:
    return " to ".join(map(number, row.interval)) if isinstance(row, RankedCandidate) else "–"


def leaderboard_columns(results: Leaderboard, wide: bool) -> list[Column]:
    metric, is_run = results.rank_by, isinstance(results, Results)
    cost, savings = _column("Cost a row", "cost", number), _column("Savings", "savings", percent)
    columns = [replace(cost, is_main=True)]
    if metric != "cost":
        columns = [_column(METRIC_NAMES[metric].capitalize(), metric, score, ranked_by=True), cost]
    names = {"recall": "Recall", "precision": "Precision"}
    if isinstance(results, MatrixRanking):
        columns += [_column("Total cost", "total_cost", short), savings]
    else:
        columns.insert(1, Column("95% interval", metric, _interval, is_main=True))
        columns = [*columns, *[savings] * may_claim_saving(results)] if results.has_costs else columns[:2]
        if len(results.ranking) > 1:
            columns.append(_column("P(best)", "p_best", lambda share: percent(share, 0)))
        if wide and any(row.threshold is not None for row in results.ranking):
            columns.append(_column("Threshold", "threshold", number))
    if wide:
        names |= {"f1": "F1", "f_beta": "F-beta", "accuracy": "Accuracy"}
    elif is_run and (metric == "cost" or "cost" in [each.key for each in columns]):
        names = {"recall": "Recall"} if metric == "cost" else {}
    return columns + [_column(title, key, score) for key, title in names.items() if key != metric]


def baseline_rows(results: Leaderboard) -> list[Baseline]:
    """The yardstick, then the cheapest other constant decisions."""
    yardstick = [results.yardstick] if isinstance(results, Results) and results.yardstick else []
    return list(dict.fromkeys([*yardstick, *sorted(results.baselines, key=lambda row: row.cost)]))[:3]


def marked_name(name: str, feasible: bool) -> str:
    return name if feasible else f"{name} (infeasible)"


def leaderboard(results: Leaderboard, wide: bool) -> list[list[str]]:
    """A header row, the candidates, then the constant decisions. Those that tie with the first are marked =."""
    columns = leaderboard_columns(results, wide)
    has_ties = isinstance(results, Results) and not results.clearly_ahead

    def line(row: Row) -> list[str]:
        place = "" if isinstance(row, Baseline) else str(row.rank)
        feasible = row.feasible if isinstance(row, Baseline | RankedCandidate) else True
        place += "=" * (has_ties and isinstance(row, RankedCandidate) and row.as_good)
        return [place, marked_name(row.name, feasible), *(column.show(row) for column in columns)]

    header = ["#", "Candidate", *(column.title for column in columns)]
    return [header, *map(line, results.ranking), *map(line, baseline_rows(results))]


def confusion(figures: Figures) -> list[list[str]]:
    actions = list(next(iter(figures.confusion.values())))
    rows = [[f"actual {actual}", *counts.values()] for actual, counts in whole_matrix(figures.confusion).items()]
    return [["decided:", *actions], *rows]


def numbered_confusion(figures: Figures) -> list[list[list[str]]]:
    """Narrower: the columns go by the numbers of the rows. There is no such table if they are other actions."""
    header, *rows = confusion(figures)
    if header[1 : len(rows) + 1] != list(figures.confusion):
        return []
    numbers = [str(number) for number in range(1, len(rows) + 1)]
    body = [[f"{number} {name}", *row[1:]] for number, name, row in zip(numbers, figures.confusion, rows, strict=True)]
    return [[["actual / decided", *numbers, *header[len(rows) + 1 :]], *body]]


def cells(figures: Figures) -> list[str]:
    return [cell for row in whole_matrix(figures.confusion).values() for cell in row.values()]


def cell_role(results: Results | Evaluation, actual: str, action: str) -> tuple[str, str]:
    """Whether a cell of the matrix is right, wrong or a review; and with two classes, what it is called."""
    is_named = bool(results.right_actions)
    by_class = results.right_actions or {label: (label,) for label in results.classes}
    if (action not in results.classes and not is_named) or (
        is_named and all(action in each for each in by_class.values())
    ):
        return "review", "reviewed"
    is_right = action in by_class[actual]
    words = ("missed", "caught") if actual == results.positive else ("false alarms", "rightly passed")
    return "right" if is_right else "wrong", words[is_right]


def _mistakes(figures: Figures, about: Results | Evaluation | None) -> list[tuple[str, str]]:
    """The cells of wrong decisions, dearest first."""
    wrong = [
        (actual, action)
        for actual, row in figures.confusion.items()
        for action, rows in row.items()
        if rows and (cell_role(about, actual, action)[0] == "wrong" if about else action != actual)
    ]
    return sorted(wrong, key=lambda cell: -figures.cell_costs[cell[0]][cell[1]])


def dearest_cell(about: Results | Evaluation, figures: Figures) -> tuple[str, str] | None:
    return next(iter(_mistakes(figures, about)), None)


def dearest_mistakes(figures: Figures, most: int = 12, about: Results | Evaluation | None = None) -> list[list[str]]:
    """Stands in for a confusion matrix that is too large to read."""
    counts, width = whole_matrix(figures.confusion), 4 if about is None or about.has_costs else 3
    rows = [
        [actual, action, counts[actual][action], short(figures.cell_costs[actual][action])]
        for actual, action in _mistakes(figures, about)[:most]
    ]
    return [row[:width] for row in [["Actual", "Decided", "Rows", "Cost"], *rows]]


def class_metrics(figures: Figures) -> list[list[str]]:
    averages = {f"{name} average": each for name, each in figures.averages.items()}
    rows = [
        [name, *map(score, (each.precision, each.recall, each.f1, each.f_beta)), whole_rows([[each.support]])[0][0]]
        for name, each in [*figures.per_class.items(), *averages.items()]
    ]
    return [["Class", "Precision", "Recall", "F1", "F-beta", "Rows"], *rows]


def telling_words(results: Results) -> dict[str, list[list[str]]]:
    """A table for each text column."""
    found: dict[str, list[list[str]]] = {}
    for each in results.explanation.words:
        rows = found.setdefault(each.feature, [["Word", "Points to", "Rows", "Of that class"]])
        rows.append([each.word, each.class_, f"{each.rows:,}", percent(each.share, 0)])
    return found


def best_parameters(search: SearchResult) -> list[list[str]]:
    rows = [
        [name, short(value) if isinstance(value, float) else str(value), percent(search.importances.get(name), 0)]
        for name, value in search.best_params.items()
    ]
    return [["Parameter", "Best value", "Importance"], *rows]
