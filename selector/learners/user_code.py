"""Classes named by import path, and fingerprints of the code behind them."""

import hashlib
import importlib
import importlib.machinery
import io
import re
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from modulefinder import ModuleFinder
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from selector.core.errors import InputError, Key, describe, suggestion
from selector.core.openmp import stop_if_openmp_is_missing

_loaded_from: dict[str, str] = {}  # top-level name of a module beside a config -> fingerprint when imported


def import_class(path: str, folder: Path, key: Key) -> type:
    module_name, _, name = path.replace(":", ".").rpartition(".")
    if not module_name:
        raise InputError(f"expected an import path such as sklearn.svm.LinearSVC, found {path!r}.", key)
    try:
        module = import_beside(module_name, folder)
    except (Exception, SystemExit) as error:
        stop_if_openmp_is_missing(error)
        raise InputError(
            f"cannot import {module_name!r} ({describe(error)}). Install a version that works here, or put it "
            "beside the config.",
            key,
        ) from None
    if not hasattr(module, name):
        classes = [known for known in dir(module) if known[:1].isupper()]
        raise InputError(f"{module_name} has no {name!r}. {suggestion(name, classes)}", key)
    if not isinstance(found := getattr(module, name), type):
        raise InputError(f"expected an estimator class, but {path} is a {type(found).__name__}.", key)
    return found


def home_of(path: object, folders: Sequence[Path]) -> Path:
    """The first of the folders that holds the module of this import path; if none does, the first of all."""
    top = re.split("[.:]", path)[0] if isinstance(path, str) else ""
    importlib.invalidate_caches()
    return next((each for each in folders if importlib.machinery.PathFinder.find_spec(top, [str(each)])), folders[0])


def import_beside(name: str, folder: Path) -> ModuleType:
    """Imports a module, from `folder` if it is there, and afresh if its code has changed since last time."""
    top = name.partition(".")[0]
    importlib.invalidate_caches()
    spec = importlib.machinery.PathFinder.find_spec(top, [str(folder)])
    already = sys.modules.get(top)
    if spec is None or (already is not None and top not in _loaded_from):
        return importlib.import_module(name)
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    files = _local_files(name, folder)
    fingerprint = str(folder) + _digest_files(files.values())
    if _loaded_from.setdefault(top, fingerprint) != fingerprint:
        for stale in files:
            sys.modules.pop(stale, None)
        _loaded_from[top] = fingerprint
    return importlib.import_module(name)


def is_installed(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    return file is None or "-packages" in file or file.startswith(sysconfig.get_path("stdlib"))


def local_modules(name: str) -> dict[str, Path]:
    """A module of the user's own, and those of theirs that it imports, even inside functions."""
    module = sys.modules.get(name)
    if module is None or name == "__main__" or is_installed(module):
        return {}
    file = Path(str(module.__file__))
    return _local_files(name, root_of(name, file)) | {name: file}


def root_of(name: str, file: Path) -> Path:
    """The folder from which the module of this file is imported."""
    return file.parents[name.count(".") + (file.name == "__init__.py")]


def _local_files(name: str, root: Path) -> dict[str, Path]:
    finder = ModuleFinder([str(root)])
    try:
        finder.import_hook(name)
    except (ImportError, SyntaxError, AttributeError):  # AttributeError: a folder with no __init__.py
        top = root / name.partition(".")[0]
        return {".".join(file.relative_to(root).with_suffix("").parts): file for file in top.rglob("*.py")}
    files = {found: getattr(module, "__file__", None) for found, module in finder.modules.items()}
    return {found: Path(file) for found, file in files.items() if file}


def _digest_files(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in sorted(set(files)))).hexdigest()


class _Tracer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type | FunctionType):
            self.modules.update(str(each.__module__) for each in getattr(obj, "__mro__", [obj]))
        return super().reducer_override(obj)


def trace(value: object) -> tuple[bytes, frozenset[str]]:
    """A value pickled, and the modules that define the classes and functions in it."""
    buffer = io.BytesIO()
    tracer = _Tracer(buffer)
    tracer.dump(value)
    return buffer.getvalue(), frozenset(tracer.modules)


def code_fingerprint(modules: Iterable[str]) -> str:
    """Changes when the code in any of these modules does: by package version, and by file content."""
    files, versions = [], set()
    for name in modules:
        package = name.partition(".")[0]
        versions.add(f"{package} {getattr(sys.modules.get(package), '__version__', '')}")
        if name != "__main__" and Path(file := getattr(sys.modules.get(name), "__file__", None) or "").suffix == ".py":
            files += [Path(file), *local_modules(name).values()]
    return _digest_files(files) + repr(sorted(versions))
