"""What differs between two runs: in their configs, and in their data."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from selector.core.documents import as_json
from selector.core.results.comparison import Difference
from selector.core.results.run import Results

_NO_BEARING = ("execution.workers", "execution.scheduler", "mlflow.", "code")


def config_differences(first: Results, this: Results) -> tuple[Difference, ...]:
    return tuple(_differences(_settings(first, this), _settings(this, first)))


def data_differences(first: Results, this: Results) -> tuple[Difference, ...]:
    return tuple(_differences(_about_data(first, this), _about_data(this, first)))


def data_path(results: Results) -> list[str]:
    path = results.config["data"].get("path") or []
    is_recent = results.retuned and results.retuned.on_new_rows
    return [] if is_recent else [os.path.normpath(each) for each in ([path] if isinstance(path, str) else path)]


def _settings(results: Results, other: Results) -> Mapping[str, Any]:
    """Without what is only spelled otherwise in the other run."""
    config = {key: value for key, value in results.config.items() if key != "ship" or results.shipped != other.shipped}
    if data_path(results) == data_path(other):
        config["data"] = config["data"] | {"path": None}
    return config


def _about_data(results: Results, other: Results) -> Mapping[str, Any]:
    data = as_json(results.data)
    kept = {key: data[key] for key in ("target", "rows", "class_counts", "features", "fingerprint")}
    if results.format_version != other.format_version:  # they work it out in different ways
        del kept["fingerprint"]
    return kept | {"split": results.split.columns}


def _differences(first: Mapping[str, Any], this: Mapping[str, Any], prefix: str = "") -> Iterator[Difference]:
    for name in dict.fromkeys([*first, *this]):
        key, before, after = prefix + name, first.get(name), this.get(name)
        is_section = all(each is None or isinstance(each, Mapping) for each in (before, after))
        if is_section and (None not in (before, after) or not prefix):
            yield from _differences(before or {}, after or {}, f"{key}.")
        elif before != after and not key.startswith(_NO_BEARING):
            yield Difference(key=key, first=before, this=after)
