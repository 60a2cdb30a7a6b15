"""results.json."""

from selector.core.documents import from_json
from selector.core.results.run import Results
from selector.store.folder import RESULTS
from selector.store.snapshot import Snapshot
from selector.store.version_1.documents import upgrade_results


def read_results(snapshot: Snapshot) -> Results:
    document = snapshot.document(RESULTS)
    try:
        return from_json(Results, upgrade_results(document) if document["format_version"] == 1 else document)
    except (ValueError, KeyError, TypeError):
        raise snapshot.damaged(RESULTS) from None
