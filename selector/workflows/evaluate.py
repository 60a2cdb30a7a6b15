"""`selector evaluate`: the model of a run folder on a file of new labelled rows."""

from collections.abc import Sequence
from pathlib import Path

from selector.core.results.evaluation import Evaluation
from selector.model.evaluation import evaluate
from selector.store.folder import MODEL
from selector.store.model_file import read_model
from selector.store.snapshot import take_snapshot
from selector.workflows.given_data import GivenData
from selector.workflows.outputs import refuse_overwriting


def evaluate_file(
    folder: Path, data: GivenData, trust: Sequence[str], by: Sequence[str] | None, out: Path | None
) -> Evaluation:
    """`out` is where the caller means to write."""
    snapshot = take_snapshot(folder, [MODEL])
    if out:
        refuse_overwriting(out, snapshot, *data.files)
    model = read_model(snapshot, trust)
    return evaluate(model, data.labelled_for(model.description), by)
