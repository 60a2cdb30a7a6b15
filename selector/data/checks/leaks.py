"""Features that give the target away."""

from collections.abc import Iterator

from selector.core.errors import listing
from selector.core.notices import Notice
from selector.data.checks import Subject
from selector.data.leaks import leaking_columns


def check(subject: Subject) -> Iterator[Notice]:
    dataset = subject.dataset
    if columns := leaking_columns(dataset.features, dataset.truth):
        yield Notice(
            "target_leak",
            f"These columns give the target away: {listing(columns)}. If they are not known at the time of "
            "deciding, the results are too good to be true; list them under `data.drop`.",
            serious=True,
        )
