"""Where results go, and what they must never replace."""

import glob
import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from selector.core.errors import InputError
from selector.core.passwords import without_passwords
from selector.core.paths import path_from
from selector.store import folder
from selector.store.results_file import read_results
from selector.store.snapshot import Snapshot

VARIANT = "--"  # between the name of a config and its overrides, in the name of a run folder
_LONGEST_NAME = 60


def default_folder(config: Path, overrides: Sequence[str]) -> Path:
    """A run with overrides gets a folder of its own, which is the same for the same overrides."""
    if not overrides:
        return Path("runs") / config.stem
    text = ",".join(map(without_passwords, overrides))
    name = re.sub(r"[^a-z0-9_.=,-]+", "_", text.lower())[:_LONGEST_NAME].rstrip(".")
    if name != text:
        name += "-" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    return Path("runs") / f"{config.stem}{VARIANT}{name}"


def folders_for(configs: Sequence[Path], overrides: Sequence[str], out: Path | None) -> list[Path]:
    """Several configs get a folder each within `out`. Those of one name are told apart by their own folders."""
    if len(configs) == 1:
        return [out or default_folder(configs[0], overrides)]
    stems = [config.stem for config in configs]
    names = [
        Path(f"{each.absolute().parent.name}_{each.name}") if stems.count(each.stem) > 1 else each for each in configs
    ]
    folders = [out / each.stem if out else default_folder(each, overrides) for each in names]
    if twice := [each for each in folders if folders.count(each) > 1]:
        raise InputError(f"two of these configs would run into {twice[0]}. Rename one, or run them apart.")
    return folders


def related_folders(out: Path) -> list[Path]:
    """Those of the same config under other overrides, whose fits a run can use."""
    plain = out.name.partition(VARIANT)[0]
    siblings = sorted(out.parent.glob(f"{glob.escape(plain)}*"))
    return [each for each in siblings if each != out and each.name.partition(VARIANT)[0] == plain]


def recorded_inputs(inputs: Iterable[Path], out: Path | None) -> tuple[str, ...]:
    """Also relative to the run folder, which still holds after a project has moved."""
    found = []
    for path in inputs:
        found.append(str(path.resolve()))
        found += [path_from(out, path)] if out else []
    return tuple(dict.fromkeys(found))


def refuse_overwriting(out: Path, snapshot: Snapshot, *read: Path) -> None:
    """`read` are the command's own inputs. A run's reports may be rendered again, but nothing else in its folder."""
    home = snapshot.folder
    own = [*(home / name for name in folder.FILES), *(home / folder.ESTIMATORS).glob("*")]
    of_run = [home / path for path in read_results(snapshot).inputs] if out.exists() else []
    for what, paths in (("the data", read), ("an input of the run", of_run), ("a file of the run", own)):
        if any(_same_file(out, path) for path in paths):
            raise InputError(f"--out {out} would overwrite {what}. Choose another file.")


def refuse_inputs_within(out: Path, inputs: Iterable[Path]) -> None:
    """A run replaces the files of the last one. Its config.yaml may be an input: that repeats a run."""
    replaced = [out / name for name in (*folder.FILES, *folder.REPORTS) if name != folder.CONFIG]
    for path in inputs:
        if any(_same_file(path, each) for each in replaced) or _same_file(path.parent, out / folder.ESTIMATORS):
            raise InputError(f"a run into {out} would replace its own input, {path}. Choose another folder with --out.")


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False
