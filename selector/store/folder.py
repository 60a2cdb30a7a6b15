"""The run folder: who may write to it, and how a run's files replace the last run's all at once."""

import mmap
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, cast

from selector.core.errors import InputError, RunError, listing
from selector.core.files import PARTIAL, in_use, whole_file, write_whole
from selector.core.paths import unused_path

RESULTS, MODEL, JOURNAL = "results.json", "model.json", "optuna.journal"
OUT_OF_FOLD, SCORES, RECORD, CONFIG = "out_of_fold.parquet", "scores.parquet", "record.npz", "config.yaml"
STORED_OUT_OF_FOLD = "stored_out_of_fold.parquet"  # only where the stored model is not the winner
CACHE, ESTIMATORS = "cache", "estimators"
LEADERBOARD, PAGE, MARKDOWN = "leaderboard.csv", "report.html", "report.md"
ROW_FILES = (OUT_OF_FOLD, STORED_OUT_OF_FOLD, SCORES, RECORD)
FILES = (RESULTS, MODEL, JOURNAL, CONFIG, *ROW_FILES)
REPORTS = (LEADERBOARD, PAGE, MARKDOWN)  # these can be rendered again
MAPPED_BYTES = 20_000_000

Writer = Callable[[IO[bytes]], object]
_MARKER, _STAGING, _READY = ".selector-run", ".staging", ".ready"
_UNPUBLISHED = "unpublished"  # a finished run that could not replace the last one


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Holds the folder for one run. The lock dies with the process, so a killed run leaves none behind."""
    from filelock import FileLock, Timeout

    _check_ours(folder)
    try:
        if not (folder / _MARKER).exists():
            write_whole(folder / _MARKER, b"This folder is written by selector.\n")
        lock = FileLock(folder / ".lock", timeout=0.5)
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder} is in use by another run. Wait for it, or choose another with --out.") from None
    except OSError as error:
        raise RunError(f"cannot lock {folder} ({error.strerror}). Choose another folder with --out.") from None
    try:
        finish_publishing(folder)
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


def publish(folder: Path, files: Mapping[str, str | Writer], estimators: Collection[str]) -> None:
    """Stages every file, then commits with one rename; whoever next opens the folder can finish the move."""
    shutil.rmtree(folder / _STAGING, ignore_errors=True)
    (folder / _STAGING).mkdir()
    with ThreadPoolExecutor(2) as threads:  # Arrow and the disk let the other thread run
        list(threads.map(partial(_stage, folder), files, files.values()))
    _commit(folder, estimators)
    finish_publishing(folder)
    for name in FILES - files.keys():
        (folder / name).unlink(missing_ok=True)
    for file in (folder / ESTIMATORS).glob("*"):
        if file.stem not in estimators:
            with suppress(PermissionError):  # nothing refers to it, and the next run tries again
                file.unlink()


def _stage(folder: Path, name: str, content: str | Writer) -> None:
    with whole_file(folder / _STAGING / name, like=folder / name) as file:
        if isinstance(content, str):
            file.write(content.encode())
        else:
            content(file)


def _commit(folder: Path, estimators: Collection[str]) -> None:
    """Only if every old file can make way. Windows lets none be moved that another program has open."""
    old_files = [folder / name for name in (*REPORTS, *FILES) if (folder / name).exists()]
    # Moving a file onto itself changes nothing, but is refused like any other move.
    for source, target in [*zip(old_files, old_files, strict=True), (folder / _STAGING, folder / _READY)]:
        try:
            source.replace(target)
        except PermissionError as error:
            blocked = source if source in old_files else folder
            raise RunError(
                f"{in_use(blocked, error)} The files of the earlier run are unchanged, and the new run is whole in "
                f"{_keep_aside(folder, estimators)}. Use that folder, or close {blocked.name} and run the command "
                "again, which reuses the fits."
            ) from None


def _keep_aside(folder: Path, estimators: Collection[str]) -> Path:
    """Makes the staged files a run folder of their own."""
    kept = unused_path(folder / _UNPUBLISHED)
    shutil.copytree(folder / _STAGING, kept)
    (kept / ESTIMATORS).mkdir()
    for file in (folder / ESTIMATORS).glob("*"):
        if file.stem in estimators:
            shutil.copy(file, kept / ESTIMATORS)
    return kept


def finish_publishing(folder: Path) -> None:
    with suppress(FileNotFoundError):
        for file in sorted((folder / _READY).iterdir(), key=lambda file: file.name == RESULTS):
            _move_in(file, folder)
        (folder / _READY).rmdir()


def _move_in(file: Path, folder: Path) -> None:
    try:
        with suppress(FileNotFoundError):  # a reader got there first
            file.replace(folder / file.name)
    except PermissionError as error:  # it was opened just after the commit
        raise RunError(
            f"{in_use(folder / file.name, error)} Close it. The new run is saved, and the next command that opens "
            f"{folder} puts the rest of its files in place."
        ) from None


def read_file(folder: Path, name: str) -> bytes:
    """Of the run that was committed last, even if its files cannot all be moved into place yet."""
    with suppress(RunError, OSError):
        finish_publishing(folder)
    try:
        return _content(folder / _READY / name)
    except FileNotFoundError:
        return _content(folder / name)


def _content(path: Path) -> bytes:
    """A large file of rows is mapped, so that it takes no memory unless it is used.

    The map keeps its content when a later run replaces the file. On Windows it would keep that run from doing so.
    """
    if path.name not in ROW_FILES or os.name != "posix" or path.stat().st_size <= MAPPED_BYTES:
        return path.read_bytes()
    with path.open("rb") as file:
        return cast(bytes, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
