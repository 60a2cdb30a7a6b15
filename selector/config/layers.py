"""`extends`: a config laid over the one that it names."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selector.config.yaml_file import read_yaml
from selector.core.errors import InputError, Key
from selector.core.passwords import without_passwords
from selector.core.query import with_file_under

MOST_LAYERS = 20
Document = dict[str, Any]


@dataclass(frozen=True)
class Layer:
    document: Document
    name: str
    lines: Mapping[Key, int]
    path: Path | None  # of the file, if it is one

    @classmethod
    def read(cls, path: Path) -> "Layer":
        document, lines = read_yaml(path)
        return cls.of(document, str(path), lines, path)

    @classmethod
    def of(cls, document: object, name: str, lines: Mapping[Key, int], path: Path | None) -> "Layer":
        if not isinstance(document, Mapping):
            found = "nothing" if document is None else without_passwords(repr(document))[:60]
            raise InputError(f"{name}: expected YAML keys such as `costs:`, found {found}.")
        return cls(dict(document), name, lines, path)

    @property
    def folder(self) -> Path:
        return self.path.absolute().parent if self.path else Path.cwd()


def layers_of(top: Layer) -> list[Layer]:
    """It, then the one that it extends, and so on."""
    layers = [top]
    while (base := (last := layers[-1]).document.get("extends")) is not None:
        place = last.name + (f", line {last.lines['extends',]}" if last.lines else "") + ": extends"
        if not isinstance(base, str):
            raise InputError(f"{place}: expected the path of one config, found {base!r}.")
        path = (last.path.parent if last.path else Path()) / Path(base).expanduser()
        if any(each.path and each.path.resolve() == path.resolve() for each in layers):
            raise InputError(f"{place}: {base} leads back to this config. Remove `extends` from one of them.")
        if len(layers) == MOST_LAYERS:
            raise InputError(f"{place}: over the limit of {MOST_LAYERS} configs that extend each other.")
        try:
            layers.append(Layer.read(path))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return layers


def merged(layers: list[Layer]) -> Document:
    """Paths of the first are left as they are written; those of the others become absolute."""
    top, *bases = layers
    document: Document = {}
    for layer in reversed(layers):
        own = layer.document if layer is top else anchored(layer.document, layer.folder)
        for name, rival in (("path", "sql"), ("sql", "path")):  # a new source replaces the old one
            if name in _section(own, "data") and rival in _section(document, "data"):
                document["data"] = {key: value for key, value in document["data"].items() if key != rival}
        document = _laid_over(document, own, ())
    document.pop("extends", None)
    # Modules beside a config are found, so those beside the bases must be too.
    beside = [
        str(each.folder)
        for each in bases
        if each.folder.resolve() != top.folder.resolve() and "candidates" in each.document
    ]
    if beside and isinstance(given := document.get("code") or [], str | list):
        document["code"] = [*([given] if isinstance(given, str) else given), *beside]
    return document


def _section(document: Document, name: str) -> Document:
    return found if isinstance(found := document.get(name), dict) else {}


def _laid_over(base: Document, own: Document, key: Key) -> Document:
    document = dict(base)
    for name, value in own.items():
        if key == ("candidates",) and value is False and name in base and name != "defaults":
            del document[name]
        elif key == ("candidates",) and value is None and name in base:
            continue  # the bare name lists a candidate, and it is listed already
        elif isinstance(value, dict) and isinstance(base.get(name), dict) and not _starts_afresh(value, (*key, name)):
            document[name] = _laid_over(base[name], value, (*key, name))
        else:
            document[name] = value
    return document


def _starts_afresh(value: Document, key: Key) -> bool:
    """The parameters of one model do not suit another, and a threshold is either tuned or fixed."""
    is_candidate = len(key) == 2 and key[0] == "candidates"
    return key[-1] == "threshold" or (
        is_candidate and not value.keys().isdisjoint(("model", "blend", "scores", "labels"))
    )


def anchored(document: Document, folder: Path) -> Document:
    """With every relative path taken from `folder`. Values of the wrong kind are left for the schema to refuse."""

    def paths(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(paths, value))
        return str(folder / Path(value).expanduser()) if isinstance(value, str) and "://" not in value else value

    def url(value: Any) -> Any:
        return with_file_under(value, folder) if isinstance(value, str) else value

    def changed(section: Any, key: Key, change: Any) -> Any:
        if not key:
            return change(section)
        is_there = isinstance(section, dict) and key[0] in section
        return section | {key[0]: changed(section[key[0]], key[1:], change)} if is_there else section

    key: Key
    for key in (("data", "path"), ("validation", "holdout"), ("code",)):
        document = changed(document, key, paths)
    for key in (("data", "sql", "url"), ("mlflow", "uri")):
        document = changed(document, key, url)
    return document
