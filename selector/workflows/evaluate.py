"""`selector evaluate`: the model of a run folder on a file of new labelled rows."""

from collections.abc import Sequence
from pathlib import Path

from selector.core.results.evaluation import Evaluation
from selector.model.evaluation import evaluate
from selector.store.folder import MODEL
from selector.store.model_file import read_model
from selector.store.snapshot import take_snapshot
from selector.tables.reading import read_table
from selector.workflows.given_data import GivenData


def evaluate_file(folder: Path, data: GivenData, trust: Sequence[str]) -> Evaluation:
    model = read_model(take_snapshot(folder, [MODEL]), trust)
    about = model.description
    table = read_table(data.where, [about.target], about.spelling(data.spelling), about.layout(data.layout))
    return evaluate(model, table)
