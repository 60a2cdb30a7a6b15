"""The building blocks of the config schema."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from selector.core.errors import InputError, suggestion

LARGEST = 1e15


def as_text(value: Any) -> Any:
    """Names and labels are text, even where YAML read them as a number or a truth value."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise InputError(f"expected a number, found {as_text(value)}.")
    return value


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


Name = Annotated[str, BeforeValidator(as_text, json_schema_input_type=str | float | bool)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed, json_schema_input_type=list[Name] | Name)]
Number = Annotated[float, Field(allow_inf_nan=False, ge=-LARGEST, le=LARGEST), BeforeValidator(_not_boolean)]
Positive = Annotated[float, Field(gt=0, le=LARGEST), BeforeValidator(_not_boolean)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_boolean)]
OpenShare = Annotated[float, Field(gt=0, lt=1), BeforeValidator(_not_boolean)]
Count = Annotated[float, Field(ge=0, le=LARGEST), BeforeValidator(_not_boolean)]
Whole = BeforeValidator(_not_boolean)


def shape(value: Any) -> str:
    """Picks a union's branch by the value's shape, so that only that branch's error is reported."""
    return "<mapping>" if isinstance(value, dict | BaseModel) else "<single>"


def single_or_list(value: Any) -> str:
    return "<list>" if isinstance(value, list | tuple) else "<single>"


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if given is None:
            return {}
        if not isinstance(given, dict):
            return given
        for key in given:
            if str(key).count(")") > str(key).count("("):
                raise InputError(f"a comma ends a value within {{ }}, which leaves {key!r}. Quote the formula.", (key,))
            if key not in cls.model_fields:
                raise InputError(f"unknown key {key!r}. {suggestion(str(key), cls.model_fields)}", (key,))
        return {key: value for key, value in given.items() if value is not None}
