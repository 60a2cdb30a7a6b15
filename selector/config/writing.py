"""Configs and results as JSON and YAML text."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from selector.config.schema import Config
from selector.records import Json


def strict(value: Any) -> Any:
    """What strict JSON can hold: null for NaN and infinity, and the text of any other object."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    return value if value is None or isinstance(value, str | int) else repr(value)


def json_text(document: Json) -> str:
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def resolved_config(config: Config, folder: Path) -> Json:
    """The config with overrides applied, defaults spelled out and paths absolute, so that it runs from anywhere."""
    document = config.model_dump(exclude_unset=True, warnings=False)
    spelled_out = config.model_dump(include={"rank_by", "validation", "search"}, exclude_none=True)
    document |= spelled_out
    for section, key in (("data", "path"), ("validation", "holdout")):
        if isinstance(path := document[section].get(key), str):
            document[section][key] = str(folder / Path(path).expanduser())
    return strict(document)


class _Dumper(yaml.SafeDumper):
    """Quotes all text that starts like a number, since YAML 1.1 and 1.2 disagree on which is one."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "'" if data[:1] in "0123456789+-." else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def yaml_text(document: Json) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True)
