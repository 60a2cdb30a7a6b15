"""The Python interface to a run."""

import html
import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from selector.config.schema import Config
from selector.config.source import ConfigLike, open_config
from selector.core.documents import Json, as_json
from selector.core.errors import SelectorWarning
from selector.core.garbage import rare_collections
from selector.core.notices import Note
from selector.core.results.comparison import Comparison
from selector.core.results.evaluation import Evaluation
from selector.report.formats import Format, leaderboard_rows, page_of, render
from selector.store.finished import Finished, open_run

if TYPE_CHECKING:
    from selector.model.model import Model


class Result:
    """A finished run, as `run`, `load` and `Result.retune` give it. You do not make one yourself.

    Printing it gives the verdict, and a notebook shows its report. The examples of its members continue the one here.

    Examples
    --------
    >>> import selector
    >>> from sklearn.datasets import load_breast_cancer
    >>> rows = load_breast_cancer(as_frame=True).frame.iloc[:, [0, 1, -1]]
    >>> rows = rows.assign(target=rows["target"].map({0: "malignant", 1: "benign"}))
    >>> config = {
    ...     "data": {"target": "target", "positive": "malignant"},
    ...     "costs": {"false_negative": 5, "false_positive": 1},
    ...     "candidates": {"logistic": {}},
    ... }
    >>> result = selector.run(config, rows)
    >>> print(result)
    Use logistic, flagging each row where the chance that target is “malignant” is ...
    """

    def __init__(self, finished: Finished) -> None:
        self._finished, self._results = finished, finished.results
        for notice in finished.notices:
            if not isinstance(notice, Note):
                warnings.warn(SelectorWarning(notice.message, notice.code), stacklevel=4)

    def __repr__(self) -> str:
        from selector.report.verdict import verdict

        return "\n".join(line.text for line in verdict(self._results))

    def _repr_html_(self) -> str:
        return _framed(self.report())

    @cached_property
    def results(self) -> Json:
        """Every figure of the run.

        Returns
        -------
        dict
            The content of `results.json`.

        Examples
        --------
        >>> estimate = result.results["estimate"]
        >>> estimate["low"] < estimate["cost"] < estimate["high"]
        True
        """
        return as_json(self._results)

    @property
    def winner(self) -> str:
        """The first candidate of the ranking.

        Returns
        -------
        str
            Its name. The stored model may be another candidate, which `model.name` names.

        Examples
        --------
        >>> result.winner
        'logistic'
        """
        return self._results.winner

    @property
    def leaderboard(self) -> pd.DataFrame:
        """The ranking as a table.

        Returns
        -------
        DataFrame
            One row for each candidate, best first, with the columns of `leaderboard.csv`.

        Examples
        --------
        >>> result.leaderboard[["rank", "name"]]
           rank      name
        0     1  logistic
        """
        return pd.DataFrame(leaderboard_rows(self._results))

    @cached_property
    def out_of_fold(self) -> pd.DataFrame:
        """The winner's decision on each row while that row was held out.

        Returns
        -------
        DataFrame
            The columns are `row` (counted from 0), `repeat`, `fold`, `truth`, `p_<class>`, `decision` and `cost`.

        Examples
        --------
        >>> held_out = result.out_of_fold
        >>> missed = held_out.query("truth == 'malignant' and decision == 'benign'")
        >>> set(missed["cost"].tolist())
        {5.0}
        """
        return self._finished.out_of_fold()

    @cached_property
    def model(self) -> "Model":
        """The stored model, which decides new rows.

        Returns
        -------
        Model
            The candidate that `shipped` names in the results, refitted on all training rows.

        Examples
        --------
        >>> result.model
        <selector.Model 'logistic' for 'target'>
        """
        return self._finished.model()

    def report(self, format: Format = "html") -> str:
        """Render the report.

        Parameters
        ----------
        format : {"html", "md", "csv", "json"}, default "html"
            `"csv"` gives the leaderboard, and `"json"` the results.

        Returns
        -------
        str
            The text of the report.

        Examples
        --------
        >>> "Use logistic" in result.report("md")
        True
        """
        return render(self._results, format)

    def evaluate(self, data: Any, by: str | Sequence[str] | None = None) -> "Document":
        """Judge the stored model, unchanged, on new labelled rows, as `selector evaluate` does.

        Parameters
        ----------
        data : DataFrame, str, path or Query
            Rows with the target column, in any form that a `Model` takes.
        by : str or sequence of str, optional
            Columns by which to break the figures down. By default they are those of the run's `report.by`.

        Returns
        -------
        Document
            The `cost` with its `interval`, the `promised` cost, the confusion matrix, drift and `warnings`.

        Examples
        --------
        >>> earlier, later = rows.iloc[::2], rows.iloc[1::2]
        >>> found = selector.run(config, earlier).evaluate(later, by="mean texture")
        >>> found["rows"], len(found["segments"]["mean texture"])
        (284, 5)
        """
        from selector.model.evaluation import evaluate

        return Document(evaluate(self.model, self.model.table(data), [by] if isinstance(by, str) else by))

    @rare_collections()
    def retune(
        self, overrides: Sequence[str] = (), data: Any = None, out: str | PathLike[str] | None = None
    ) -> "Result":
        """Give the same fitted model new costs or constraints, as `selector retune` does.

        Parameters
        ----------
        overrides : sequence of str, optional
            `KEY=VALUE` texts that are laid over the config, as with `--set`.
        data : DataFrame, str, path or Query, optional
            Recent labelled rows. The calibration and the rule then come from these.
        out : str or path, optional
            The new run folder. Without it, nothing is written.

        Returns
        -------
        Result
            A new run. This one stays as it is.

        Examples
        --------
        >>> dearer = result.retune(["costs.false_negative=20"])
        >>> dearer.model.threshold < result.model.threshold
        True
        """
        from selector.workflows.retune import retune

        recent = None if data is None else self.model.table(data)
        words = ["--data", Path(data)] if isinstance(data, str | PathLike) else []
        return Result(retune(self._finished, _listed(overrides), recent, words, None if out is None else Path(out)))


class Document(dict[str, Any]):
    """What `Result.evaluate` and `compare` give: a dict of the command's JSON, which a notebook shows as a page.

    You do not make one yourself. The example of its method continues the one here.

    Examples
    --------
    >>> import selector
    >>> from sklearn.datasets import load_breast_cancer
    >>> rows = load_breast_cancer(as_frame=True).frame.iloc[:, [0, 1, -1]]
    >>> rows = rows.assign(target=rows["target"].map({0: "malignant", 1: "benign"}))
    >>> config = {
    ...     "data": {"target": "target", "positive": "malignant"},
    ...     "costs": {"false_negative": 5, "false_positive": 1},
    ...     "candidates": {"logistic": {}},
    ... }
    >>> found = selector.run(config, rows.iloc[::2]).evaluate(rows.iloc[1::2])
    >>> found["name"], found["rows"]
    ('logistic', 284)
    """

    def __init__(self, found: Evaluation | Comparison) -> None:
        super().__init__(as_json(found))
        self._found = found

    def _repr_html_(self) -> str:
        return _framed(self.report())

    def report(self) -> str:
        """Render the page that the command's `--out` writes.

        Returns
        -------
        str
            A whole HTML file.

        Examples
        --------
        >>> "Have the rows changed?" in found.report()
        True
        """
        return page_of(self._found)


def _framed(page: str) -> str:
    return f'<iframe srcdoc="{html.escape(page)}" style="width:100%;height:50em;border:0"></iframe>'


def _listed(texts: Sequence[str]) -> Sequence[str]:
    if isinstance(texts, Mapping):
        return [f"{key}={json.dumps(value)}" for key, value in texts.items()]
    return [texts] if isinstance(texts, str) else texts


@rare_collections()
def run(
    config: ConfigLike, data: Any = None, out: str | PathLike[str] | None = None, overrides: Sequence[str] = ()
) -> Result:
    """Cross-validate the candidates, rank them and fit the one to use, as `selector run` does.

    Parameters
    ----------
    config : str, path or dict
        A YAML file, or a dict with the same keys. In a dict, a `model` or a `step` may be an object.
    data : DataFrame, optional
        A pandas, Polars or Arrow table that takes the place of `data.path`.
    out : str or path, optional
        The run folder. Without it, nothing is written.
    overrides : sequence of str, optional
        `KEY=VALUE` texts that are laid over the config, as with `--set`.

    Returns
    -------
    Result
        The figures, the report and the stored model.

    Raises
    ------
    InputError
        If the config or the table is wrong.
    RunError
        If the run cannot finish, as when every candidate fails.

    Examples
    --------
    >>> import selector
    >>> from sklearn.datasets import load_breast_cancer
    >>> rows = load_breast_cancer(as_frame=True).frame.iloc[:, [0, 1, -1]]
    >>> rows = rows.assign(target=rows["target"].map({0: "malignant", 1: "benign"}))
    >>> config = {
    ...     "data": {"target": "target", "positive": "malignant"},
    ...     "costs": {"false_negative": 5, "false_positive": 1},
    ...     "candidates": {"logistic": {}},
    ... }
    >>> result = selector.run(config, rows, overrides=["costs.false_negative=10"])
    >>> result.winner
    'logistic'
    """
    source = open_config(config, _listed(overrides))
    from selector.workflows.plan import make_plan
    from selector.workflows.run import run_plan

    plan = make_plan(source, source.validate(Config), data)
    with source.locating():
        finished = run_plan(plan, None if out is None else Path(out))
    return Result(finished)


def load(path: str | PathLike[str], trust: Iterable[str] = ()) -> Result:
    """Open a run folder as it is now. A later run into the same folder does not change the result.

    Parameters
    ----------
    path : str or path
        The folder of a finished run.
    trust : iterable of str, optional
        Your own classes in the stored model, such as `"my_models.Scorer"`. Trusting a class lets its code run.

    Returns
    -------
    Result
        The run that the folder holds.

    Examples
    --------
    >>> import selector
    >>> from sklearn.datasets import load_breast_cancer
    >>> rows = load_breast_cancer(as_frame=True).frame.iloc[:, [0, 1, -1]]
    >>> rows = rows.assign(target=rows["target"].map({0: "malignant", 1: "benign"}))
    >>> config = {
    ...     "data": {"target": "target", "positive": "malignant"},
    ...     "costs": {"false_negative": 5, "false_positive": 1},
    ...     "candidates": {"logistic": {}},
    ... }
    >>> result = selector.run(config, rows, out="runs/cancer")
    >>> selector.load("runs/cancer").model.threshold == result.model.threshold
    True
    """
    return Result(open_run(Path(path).absolute(), (trust,) if isinstance(trust, str) else tuple(trust)))


def compare(*runs: Result | str | PathLike[str] | Sequence[Result | str | PathLike[str]]) -> Document:
    """Show what differs between runs, and what that did, as `selector compare` does.

    Parameters
    ----------
    *runs : Result, str or path
        Two or more results or run folders, or one list of them. Each is compared with the first.

    Returns
    -------
    Document
        Under `"runs"`, one entry for each run, with its `cost` and its `difference` from the first.

    Examples
    --------
    >>> import selector
    >>> from sklearn.datasets import load_breast_cancer
    >>> rows = load_breast_cancer(as_frame=True).frame.iloc[:, [0, 1, -1]]
    >>> rows = rows.assign(target=rows["target"].map({0: "malignant", 1: "benign"}))
    >>> config = {
    ...     "data": {"target": "target", "positive": "malignant"},
    ...     "costs": {"false_negative": 5, "false_positive": 1},
    ...     "candidates": {"logistic": {}},
    ... }
    >>> result = selector.run(config, rows)
    >>> careless = result.retune(["costs.false_negative=0.5"])
    >>> selector.compare(result, careless)["runs"][1]["difference"] > 0  # under the first run's costs
    True
    """
    from selector.workflows import compare as workflow

    given = [run for each in runs for run in ([each] if isinstance(each, Result | str | PathLike) else each)]
    return Document(workflow.compare([(each if isinstance(each, Result) else load(each))._finished for each in given]))
