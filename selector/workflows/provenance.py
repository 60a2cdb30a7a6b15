"""When and how a run was made, and how to make it again."""

import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from selector.config.schema import Config
from selector.config.source import Source
from selector.config.writing import PASSWORD_VARIABLE
from selector.core.errors import listing
from selector.core.passwords import VARIABLE, without_passwords
from selector.core.results.run import Provenance
from selector.core.shell import shell_line
from selector.store.folder import CONFIG

ROWS_FILE = "rows.parquet"


def command_line(*words: object, overrides: Sequence[str] = (), out: Path | None = None) -> str:
    """With absolute paths, so that it runs from anywhere."""
    options = [part for text in overrides for part in ("--set", without_passwords(text, PASSWORD_VARIABLE))]
    everything = ["selector", *words, *options, *(["--out", out] if out else [])]
    return shell_line(*(word.absolute() if isinstance(word, Path) else word for word in everything))


def provenance(source: Source, command: str, out: Path | None, repeat: str | None, needs: Sequence[str]) -> Provenance:
    seconds = time.monotonic() - source.opened
    return Provenance(
        started=(datetime.now(UTC) - timedelta(seconds=seconds)).isoformat(timespec="seconds"),
        seconds=round(seconds, 2),
        command=command,
        commit=_commit(source.folder),
        folder=str(out.absolute()) if out else None,
        repeat=repeat,
        needs=tuple(needs),
    )


def of_run(source: Source, config: Config, has_own_rows: bool, out: Path | None) -> Provenance:
    """`has_own_rows`: they were handed over in Python."""
    rows = [f"data.path={(out or Path()).absolute().parent / ROWS_FILE}"] if has_own_rows else []
    repeat = command_line("run", out / CONFIG, overrides=rows, out=out) if out else None
    command = "selector.run(config, data)" if has_own_rows else "selector.run(config)"
    if source.path and not has_own_rows:
        command = command_line("run", source.path, overrides=source.overrides, out=out)
    needs = [f"The rows came from Python. Save them first as {rows[0].partition('=')[2]}."] if rows else []
    return provenance(source, command, out, repeat, [*needs, *_needs(config)])


def _needs(config: Config) -> Iterator[str]:
    objects = [
        name
        for name, candidate in config.listed.items()
        if not _is_plain([candidate.model, candidate.params, [[step.step, step.params] for step in candidate.steps]])
    ]
    if objects:
        yield (
            f"{listing(objects)} came as Python objects. Give their import paths in the config, or repeat it in Python."
        )
    urls = [config.data.sql.url if config.data.sql else "", config.mlflow.uri or "" if config.mlflow else ""]
    if names := VARIABLE.findall(" ".join(without_passwords(url, PASSWORD_VARIABLE) for url in urls)):
        yield f"Set {listing(dict.fromkeys(names))} in the environment."


def _is_plain(value: object) -> bool:
    """Whether YAML can hold it."""
    if isinstance(value, dict | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float)


def _commit(folder: Path) -> str | None:
    if not shutil.which("git") or not any((each / ".git").exists() for each in (folder, *folder.parents)):
        return None
    found = subprocess.run(["git", "rev-parse", "--verify", "-q", "HEAD"], cwd=folder, capture_output=True, text=True)
    return found.stdout.strip() or None
