"""Named checks for data and costs that would mislead. Each file has `check(subject)`, which yields notices."""

from dataclasses import dataclass

from selector.config.schema import Validation
from selector.core.folds import Folds
from selector.core.notices import Notice
from selector.core.plugins import modules_of
from selector.data.dataset import Dataset
from selector.tables.table import Table


@dataclass(frozen=True)
class Subject:
    """What a check may look at."""

    table: Table  # as read
    dataset: Dataset
    folds: Folds
    validation: Validation
    holdout: Table | None


def run_checks(subject: Subject) -> list[Notice]:
    return [notice for module in modules_of(__name__) for notice in module.check(subject)]
