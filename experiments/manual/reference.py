"""The tables of the reference, from the config's schema and the commands' help.

They are written into the pages, so that they can also be read in a clone where the site has not been built. Each
stands between <!-- keys of: SECTION --> or <!-- help of: COMMAND --> and <!-- end -->.
"""

import inspect
import re
from collections.abc import Iterator
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typer.models import ArgumentInfo

from selector.cli import app
from selector.config.matrices import ScoreConfig
from selector.config.schema import Config

_GENERATED = re.compile(r"(<!-- (keys|help) of: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
COMMANDS = {command.callback.__name__: command.callback for command in app.registered_commands}


def _sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
        for field in annotation.model_fields.values():
            yield from _sections_in(field.annotation)
    for part in get_args(annotation):
        yield from _sections_in(part)


SECTIONS = {section.__name__: section for section in (*_sections_in(Config), ScoreConfig)}


def with_reference(page: str) -> str:
    def filled(found: re.Match[str]) -> str:
        start, kind, name, end = found.groups()
        return f"{start}\n{_keys(SECTIONS[name]) if kind == 'keys' else _help(name)}\n{end}"

    return _GENERATED.sub(filled, page)


def _table(*rows: tuple[str, ...]) -> str:
    header, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ("---",) * len(header), *body))


def _keys(section: type[BaseModel]) -> str:
    section.model_rebuild()
    rows = [
        (f"`{key}`", _default(field), _meaning(key, field.description, field.annotation))
        for key, field in section.model_fields.items()
    ]
    return _table(("Key", "Default", "Meaning"), *rows)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if isinstance(field.default, bool):
        return f"`{str(field.default).lower()}`"
    return f"`{field.default}`" if isinstance(field.default, str | int | float) else ""


def _meaning(name: str, description: str | None, annotation: Any) -> str:
    """With the choices, unless the description has named them."""
    if not description:
        raise ValueError(f"{name} has no description.")
    alternatives = get_args(annotation) if get_origin(annotation) is Union else [annotation]
    literals = [each for each in alternatives if get_origin(each) is Literal]
    choices = [f"`{choice}`" for literal in literals for choice in get_args(literal)]
    text = " ".join(description.split())
    if all(choice in text for choice in choices):
        return text
    return f"{text} The choices are {', '.join(choices[:-1])} and {choices[-1]}."


def _help(name: str) -> str:
    command = COMMANDS[name]
    hints = get_type_hints(command, include_extras=True)
    usage, rows = ["selector", name], []
    for parameter in inspect.signature(command).parameters.values():
        annotation, info = get_args(hints[parameter.name])
        is_argument = isinstance(info, ArgumentInfo)
        written = info.metavar if is_argument else _option(parameter.name, annotation, info)
        if parameter.default is parameter.empty:
            usage.append(written)
        elif is_argument:
            usage.append(f"[{written.strip('[]')}]")
        meaning = _meaning(written, info.help, annotation)
        repeats = not is_argument and list[str] in get_args(annotation)
        rows.append((f"`{written}`", re.sub(r"--\w+", r"`\g<0>`", meaning) + " It may be repeated." * repeats))
    summary = inspect.getdoc(command)
    if not rows:
        return f"{summary}\n"
    return (
        f"{summary}\n\n```text\n{' '.join(usage)} [OPTIONS]\n```\n\n{_table(('Argument or option', 'Meaning'), *rows)}"
    )


def _option(name: str, annotation: Any, info: Any) -> str:
    """typer keeps an option's own spelling, if it has one, as `default`."""
    spelling = info.default if isinstance(info.default, str) else f"--{name.replace('_', '-')}"
    return spelling if annotation is bool else f"{spelling} {info.metavar or name.upper()}"
