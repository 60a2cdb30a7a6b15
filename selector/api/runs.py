"""The Python interface to a run."""

import html
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from selector.config.schema import Config
from selector.config.source import ConfigLike, open_config
from selector.core.documents import Json, as_json
from selector.core.garbage import rare_collections
from selector.core.results.run import Results
from selector.report.formats import Format, leaderboard_rows, render
from selector.store import folder
from selector.store.results_file import read_results
from selector.store.snapshot import take_snapshot

if TYPE_CHECKING:
    from selector.model.model import Model


class Result:
    """A finished run."""

    def __init__(self, results: Results, model: Callable[[], "Model"], out_of_fold: Callable[[], pd.DataFrame]) -> None:
        self._results, self._model, self._out_of_fold = results, model, out_of_fold

    def __repr__(self) -> str:
        from selector.report.verdict import verdict

        return "\n".join(line.text for line in verdict(self._results))

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{html.escape(self.report())}" style="width:100%;height:50em;border:0"></iframe>'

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
        return self._out_of_fold()

    @cached_property
    def model(self) -> "Model":
        """The candidate that `shipped` names in the results, refitted on all training rows."""
        return self._model()

    def report(self, format: Format = "html") -> str:
        return render(self._results, format)

    def evaluate(self, data: Any) -> Json:
        """The unchanged model on new labelled rows: a DataFrame, or the path of a file."""
        from selector.model.evaluation import evaluate

        return as_json(evaluate(self.model, self.model.table(data)))


@rare_collections()
def run(
    config: ConfigLike, data: Any = None, out: str | PathLike[str] | None = None, overrides: Sequence[str] = ()
) -> Result:
    """Runs a config, given as a path or a dict.

    `data` is a DataFrame that replaces `data.path`. Nothing is written unless `out` names a run folder.
    `overrides` are KEY=VALUE texts, as for `--set`. Raises `InputError` for a wrong config or table.
    """
    source = open_config(config, overrides)
    from selector.workflows.plan import make_plan
    from selector.workflows.run import run_plan

    plan = make_plan(source, source.validate(Config), data)
    with source.locating():
        finished = run_plan(plan, None if out is None else Path(out))
    return Result(finished.results, lambda: finished.model, lambda: finished.out_of_fold)


def load(path: str | PathLike[str], trust: Iterable[str] = ()) -> Result:
    """Opens a run folder as it is now; a later run into it does not change the result.

    `trust` names your own classes in the model, such as 'my_models.Scorer'.
    """
    snapshot = take_snapshot(Path(path).absolute(), [folder.MODEL, folder.OUT_OF_FOLD])
    trusted = (trust,) if isinstance(trust, str) else tuple(trust)

    def model() -> "Model":
        from selector.store.model_file import read_model

        return read_model(snapshot, trusted)

    def out_of_fold() -> pd.DataFrame:
        from selector.store.row_tables import read_out_of_fold

        return read_out_of_fold(snapshot)

    return Result(read_results(snapshot), model, out_of_fold)
