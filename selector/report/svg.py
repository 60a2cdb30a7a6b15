"""Lays out a small line chart. The template turns it into inline SVG, so the report needs no chart library."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from selector.core.documents import Json
from selector.report.text import compact, number

WIDTH, HEIGHT = 420, 270
LEFT, RIGHT, TOP, BOTTOM = 66, 398, 10, 226


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float]
    y: Sequence[float | None]
    style: str  # a CSS class; each has its own dash pattern as well as its colour


@dataclass(frozen=True)
class Axis:
    title: str
    span: tuple[float, float] | None = None
    log: bool = False
    label: Callable[[float], str] = compact
    reading: Callable[[float], str] = number  # for the point under the pointer


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    x_title: str
    y_title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[tuple[Series, list[tuple[float, float]]]]
    readings: list[Json]  # for the page's script: each line's name, and its points with their values in words


def _ticks(low: float, high: float, log: bool) -> list[float]:
    if log:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        steps = (1, 3) if high / low < 2000 else (1,)
        return [tick for power in powers for step in steps if low <= (tick := step * 10.0**power) <= high]
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if (high - low) / (unit * factor) <= 6)
    return [step * n for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _scale(
    axis: Axis, values: list[float], start: int, end: int
) -> tuple[Callable[[float], float], list[tuple[float, str]]]:
    low, high = axis.span or (min(values, default=0.0), max(values, default=1.0))
    if high - low <= 1e-9 * abs(high):
        low, high = low - (abs(low) / 2 or 1), high + (abs(high) / 2 or 1)
    elif not axis.span and not axis.log:
        low, high = low - (high - low) * 0.04, high + (high - low) * 0.04
    warp: Callable[[float], float] = math.log if axis.log else float

    def place(value: float) -> float:
        return round(start + (end - start) * (warp(value) - warp(low)) / (warp(high) - warp(low)), 1)

    return place, [(place(tick), axis.label(tick)) for tick in _ticks(low, high, axis.log)]


def chart(title: str, caption: str, x: Axis, y: Axis, series: Sequence[Series]) -> Chart:
    points = [
        [(a, b) for a, b in zip(each.x, each.y, strict=True) if b is not None and (a > 0 or not x.log)]
        for each in series
    ]
    across, x_ticks = _scale(x, [a for line in points for a, _ in line], LEFT, RIGHT)
    up, y_ticks = _scale(y, [b for line in points for _, b in line], BOTTOM, TOP)
    lines = [(each, [(across(a), up(b)) for a, b in line]) for each, line in zip(series, points, strict=True) if line]

    def reading(a: float, b: float) -> list[object]:
        names = [axis.title.partition(":")[0].lower() for axis in (x, y)]
        return [across(a), up(b), f"{names[0]} {x.reading(a)}, {names[1]} {y.reading(b)}"]

    readings: list[Json] = [
        {"name": each.name, "points": [reading(*point) for point in sorted(line) if TOP <= up(point[1]) <= BOTTOM]}
        for each, line in zip(series, points, strict=True)
        if each.style != "guide"
    ]
    readings = sorted(
        filter(lambda each: each["points"], reversed(readings)), key=lambda each: len(each["points"]) == 1
    )
    return Chart(title, caption, x.title, y.title, x_ticks, y_ticks, lines, readings)
