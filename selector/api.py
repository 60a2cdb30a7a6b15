"""The Python interface to a run."""

import html
import io
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from selector.config.schema import Config
from selector.config.source import ConfigLike, open_config
from selector.config.writing import strict
from selector.garbage import rare_collections
from selector.records import REVIEW, Json
from selector.report.formats import Format, leaderboard_rows, render
from selector.store import folder

if TYPE_CHECKING:
    from selector.prediction.model import Model


class Result:
    """A finished run. `results` is the content of results.json."""

    def __init__(self, results: Json, model: Callable[[], "Model"], out_of_fold: Callable[[], pd.DataFrame]) -> None:
        self.results, self._model, self._out_of_fold = results, model, out_of_fold

    def __repr__(self) -> str:
        from selector.report.verdict import verdict

        return "\n".join(line.text for line in verdict(self.results))

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{html.escape(self.report())}" style="width:100%;height:50em;border:0"></iframe>'

    @property
    def winner(self) -> str:
        return self.results["winner"]

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each candidate, best first."""
        return pd.DataFrame(leaderboard_rows(self.results))

    @cached_property
    def out_of_fold(self) -> pd.DataFrame:
        """The winner on each held-out row: row (counted from 0), repeat, fold, truth, p_<class>, decision, cost."""
        return self._out_of_fold()

    @cached_property
    def model(self) -> "Model":
        """The winner, or the candidate named in `ship`, refitted on all training rows."""
        return self._model()

    def report(self, format: Format = "html") -> str:
        return render(self.results, format)

    def evaluate(self, data: Any) -> Json:
        """The unchanged model on new labelled rows: a DataFrame, or the path of a file."""
        from selector.prediction.evaluation import evaluate

        return strict(evaluate(self.model, self.model.table(data)))


@rare_collections()
def run(
    config: ConfigLike, data: Any = None, out: str | PathLike[str] | None = None, overrides: Sequence[str] = ()
) -> Result:
    """Runs a config, given as a path or a dict.

    `data` is a DataFrame that replaces `data.path`. Nothing is written unless `out` names a run folder.
    `overrides` are KEY=VALUE texts, as for `--set`. Raises `InputError` for a wrong config or table.
    """
    from selector.plan import make_plan
    from selector.runner import run_plan

    source = open_config(config, overrides)
    plan = make_plan(source, source.validate(Config), data)
    with source.locating():
        finished = run_plan(plan, None if out is None else Path(out))
    return Result(finished.results, lambda: finished.model, lambda: finished.out_of_fold)


def load(path: str | PathLike[str], trust: Iterable[str] = ()) -> Result:
    """Opens a run folder. `trust` names your own classes in the model, such as 'my_models.Scorer'."""
    root, trusted = Path(path).absolute(), (trust,) if isinstance(trust, str) else tuple(trust)

    def model() -> "Model":
        from selector.store.model_file import load_model

        return load_model(root, trusted)

    def out_of_fold() -> pd.DataFrame:
        rows = pd.read_parquet(io.BytesIO(folder.read_file(root, folder.OUT_OF_FOLD)))
        labels = {str(label): label for label in [*folder.read_versioned(root, folder.MODEL)["labels"], REVIEW]}
        return rows.assign(**{name: rows[name].astype(object).map(labels.get) for name in ("truth", "decision")})

    return Result(folder.read_versioned(root, folder.RESULTS), model, out_of_fold)
