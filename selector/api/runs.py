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
    """A finished run."""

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
        """The content of results.json."""
        return as_json(self._results)

    @property
    def winner(self) -> str:
        return self._results.winner

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each candidate, best first."""
        return pd.DataFrame(leaderboard_rows(self._results))

    @cached_property
    def out_of_fold(self) -> pd.DataFrame:
        """The winner on each held-out row: row (counted from 0), repeat, fold, truth, p_<class>, decision, cost."""
        return self._finished.out_of_fold()

    @cached_property
    def model(self) -> "Model":
        """The candidate that `shipped` names in the results, refitted on all training rows."""
        return self._finished.model()

    def report(self, format: Format = "html") -> str:
        return render(self._results, format)

    def evaluate(self, data: Any, by: str | Sequence[str] | None = None) -> "Document":
        """The unchanged model on new labelled rows: a DataFrame, or the path of a file. `by` names columns to break
        the figures down by.
        """
        from selector.model.evaluation import evaluate

        return Document(evaluate(self.model, self.model.table(data), [by] if isinstance(by, str) else by))

    @rare_collections()
    def retune(
        self, overrides: Sequence[str] = (), data: Any = None, out: str | PathLike[str] | None = None
    ) -> "Result":
        """The same fitted model under new costs or constraints, given as KEY=VALUE texts.

        With `data`, recent labelled rows, the calibration and the rule come from those.
        """
        from selector.workflows.retune import retune

        recent = None if data is None else self.model.table(data)
        words = ["--data", Path(data)] if isinstance(data, str | PathLike) else []
        return Result(retune(self._finished, _listed(overrides), recent, words, None if out is None else Path(out)))


class Document(dict[str, Any]):
    """The JSON of an evaluation or a comparison. It shows as a page in a notebook."""

    def __init__(self, found: Evaluation | Comparison) -> None:
        super().__init__(as_json(found))
        self._found = found

    def _repr_html_(self) -> str:
        return _framed(self.report())

    def report(self) -> str:
        """The page, as HTML."""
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
    """Runs a config, given as a path or a dict.

    `data` is a DataFrame that replaces `data.path`. Nothing is written unless `out` names a run folder.
    `overrides` are KEY=VALUE texts, as for `--set`. Raises `InputError` for a wrong config or table.
    """
    source = open_config(config, _listed(overrides))
    from selector.workflows.plan import make_plan
    from selector.workflows.run import run_plan

    plan = make_plan(source, source.validate(Config), data)
    with source.locating():
        finished = run_plan(plan, None if out is None else Path(out))
    return Result(finished)


def load(path: str | PathLike[str], trust: Iterable[str] = ()) -> Result:
    """Opens a run folder as it is now; a later run into it does not change the result.

    `trust` names your own classes in the model, such as 'my_models.Scorer'.
    """
    return Result(open_run(Path(path).absolute(), (trust,) if isinstance(trust, str) else tuple(trust)))


def compare(*runs: Result | str | PathLike[str] | Sequence[Result | str | PathLike[str]]) -> Document:
    """What differs between finished runs or their folders, and what that did. Each is compared with the first."""
    from selector.workflows import compare as workflow

    given = [run for each in runs for run in ([each] if isinstance(each, Result | str | PathLike) else each)]
    return Document(workflow.compare([(each if isinstance(each, Result) else load(each))._finished for each in given]))
