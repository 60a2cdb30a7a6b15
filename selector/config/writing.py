"""The config of a run, as it is written to the run folder."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from selector.config.layers import anchored
from selector.config.schema import Config
from selector.core.documents import Json, as_json
from selector.core.passwords import without_passwords

PASSWORD_VARIABLE = "${DB_PASSWORD}"  # stands in for one that the config spelled out


def resolved_config(config: Config, folder: Path, code: Sequence[Path] = ()) -> Json:
    """The config with overrides applied, defaults spelled out and paths absolute, so that it runs from anywhere.

    `code` are the folders in which the user's own modules were found.
    """
    document = config.model_dump(exclude_unset=True, warnings=False)
    spelled_out = config.model_dump(include={"rank_by", "validation", "search"}, exclude_none=True)
    document = anchored(document | spelled_out | ({"code": list(map(str, code))} if code else {}), folder)
    for section, key in ((document["data"].get("sql"), "url"), (document.get("mlflow"), "uri")):
        if section and section.get(key):
            section[key] = without_passwords(section[key], PASSWORD_VARIABLE)
    return as_json(document)


class _Dumper(yaml.SafeDumper):
    """Quotes all text that starts like a number, since YAML 1.1 and 1.2 disagree on which is one."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "'" if data[:1] in "0123456789+-." else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def yaml_text(document: Json) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True)
