"""Folders in which each file is one kind of a thing, so that adding a kind is adding a file."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType


@cache
def modules_of(package: str) -> tuple[ModuleType, ...]:
    """In alphabetical order."""
    names = sorted(found.name for found in pkgutil.iter_modules(import_module(package).__path__))
    return tuple(import_module(f"{package}.{name}") for name in names)
