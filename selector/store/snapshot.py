"""A run folder as it stood at one moment. A later run into the same folder does not change it."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from selector.core.documents import FORMAT_VERSION, Json
from selector.core.errors import InputError, RunError
from selector.store.folder import ESTIMATORS, MODEL, RESULTS, read_file

ATTEMPTS = 5


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    files: Mapping[str, bytes]  # by path within the folder
    unread: Mapping[str, str]  # path -> why it could not be read

    def content(self, name: str) -> bytes:
        if name not in self.files:
            raise InputError(
                f"{self.folder} holds no finished run: cannot read {name} ({self.unread[name]}). Give the folder "
                "that `selector run` wrote."
            )
        return self.files[name]

    def document(self, name: str) -> Json:
        content = self.content(name)
        try:
            document = json.loads(content)
            newer = document["format_version"] > FORMAT_VERSION
        except (ValueError, KeyError, TypeError, RecursionError):
            raise self.damaged(name) from None
        if newer:
            raise InputError(
                f"{self.folder / name} has format version {document['format_version']}, and this selector reads up "
                f"to {FORMAT_VERSION}. Upgrade selector."
            )
        return document

    def estimator_files(self, key: str) -> dict[str, bytes]:
        """By suffix."""
        prefix = f"{ESTIMATORS}/{key}"
        return {name.removeprefix(prefix): data for name, data in self.files.items() if name.startswith(f"{prefix}.")}

    def damaged(self, name: str, why: str = "") -> InputError:
        return InputError(
            f"{self.folder / name} is damaged, or was edited{f' ({why})' if why else ''}. Restore it from a copy, or "
            "run the config again to rebuild it."
        )


def take_snapshot(folder: Path, names: Collection[str] = ()) -> Snapshot:
    """Of the results and these files; the model brings its estimators along."""
    for _ in range(ATTEMPTS):
        snapshot = _read(folder, [RESULTS, *names])
        # A run publishes its results last. If they are still the same, no other file has been replaced either.
        if _read(folder, [RESULTS]).files.get(RESULTS) == snapshot.files.get(RESULTS):
            return snapshot
    raise RunError(f"{folder} keeps changing while it is read. Try again when no run is writing to it.")


def _read(folder: Path, names: list[str]) -> Snapshot:
    files, unread = {}, {}

    def read(name: str) -> None:
        try:
            files[name] = read_file(folder, name)
        except OSError as error:
            unread[name] = str(error.strerror)

    for name in names:
        read(name)
    keys = []
    with suppress(KeyError, ValueError, TypeError, AttributeError, RecursionError):  # opening the model says so
        keys = list(json.loads(files[MODEL])["estimators"].values())
    for path in (folder / ESTIMATORS).glob("*") if keys else ():
        if path.stem in keys:
            read(f"{ESTIMATORS}/{path.name}")
    return Snapshot(folder, files, unread)
