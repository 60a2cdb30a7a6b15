"""The run folder: who may write to it, and how a run's files replace the last run's all at once."""

import json
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from selector.errors import InputError, RunError, listing
from selector.files import PARTIAL, write_whole
from selector.records import FORMAT_VERSION, Json

RESULTS, MODEL, JOURNAL = "results.json", "model.json", "optuna.journal"
OUT_OF_FOLD, SCORES, CONFIG = "out_of_fold.parquet", "scores.parquet", "config.yaml"
CACHE, ESTIMATORS = "cache", "estimators"
_MARKER, _STAGING, _READY = ".selector-run", ".staging", ".ready"


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Holds the folder for one run. The lock dies with the process, so a killed run leaves none behind."""
    from filelock import FileLock, Timeout

    _check_ours(folder)
    try:
        write_whole(folder / _MARKER, b"This folder is written by selector.\n")
        lock = FileLock(folder / ".lock", timeout=0.5)
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder} is in use by another run. Wait for it, or choose another with --out.") from None
    except OSError as error:
        raise RunError(f"cannot lock {folder} ({error.strerror}). Choose another folder with --out.") from None
    try:
        _finish_publishing(folder)
        for leftover in folder.glob(f"*/.*{PARTIAL}"):
            leftover.unlink(missing_ok=True)
        yield
    finally:
        shutil.rmtree(folder / _STAGING, ignore_errors=True)
        lock.release()


def _check_ours(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    if not folder.exists() or (folder / _MARKER).exists():
        return
    others = sorted(entry.name for entry in folder.iterdir() if not entry.name.startswith("."))
    if others and not all((folder / name).is_file() for name in (RESULTS, MODEL, OUT_OF_FOLD)):
        raise InputError(
            f"{folder} holds files that selector did not write ({listing(others, 3)}). Choose a new or empty "
            "folder with --out."
        )


def publish(folder: Path, files: Mapping[str, bytes], estimators: Collection[str]) -> None:
    """Stages every file, then commits with one rename; whoever next opens the folder can finish the move."""
    shutil.rmtree(folder / _STAGING, ignore_errors=True)
    for name, content in files.items():
        write_whole(folder / _STAGING / name, content)
    (folder / _STAGING).rename(folder / _READY)
    _finish_publishing(folder)
    if JOURNAL not in files:
        (folder / JOURNAL).unlink(missing_ok=True)
    for file in (folder / ESTIMATORS).glob("*"):
        if file.stem not in estimators:
            file.unlink()


def _finish_publishing(folder: Path) -> None:
    with suppress(FileNotFoundError):
        for file in sorted((folder / _READY).iterdir(), key=lambda file: file.name == RESULTS):
            with suppress(FileNotFoundError):  # a reader got there first
                file.replace(folder / file.name)
        (folder / _READY).rmdir()


def read_file(folder: Path, name: str) -> bytes:
    try:
        _finish_publishing(folder)
        return (folder / name).read_bytes()
    except OSError as error:
        raise InputError(
            f"{folder} holds no finished run: cannot read {name} ({error.strerror}). Give the folder that "
            "`selector run` wrote."
        ) from None


def read_versioned(folder: Path, name: str) -> Json:
    content = read_file(folder, name)
    try:
        document = json.loads(content)
        newer = document["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError):
        raise damaged(folder / name) from None
    if newer:
        raise InputError(
            f"{folder / name} has format version {document['format_version']}, and this selector reads up to "
            f"{FORMAT_VERSION}. Upgrade selector."
        )
    return document


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged or was not written by selector. Run the config again to rebuild it.")
