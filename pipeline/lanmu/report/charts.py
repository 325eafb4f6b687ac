"""Laying out line charts. `templates/pictures.svg` draws them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lanmu.report.layout import width

WIDTH, HEIGHT = 340, 262
LEFT, RIGHT, TOP, BOTTOM = 50, 324, 34, 190
_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 25)  # between the lines of the grid, in percent


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str


@dataclass(frozen=True)
class Series:
    name: str
    style: int  # which colour, dash and marker it has
    points: list[Point]


@dataclass(frozen=True)
class Chart:
    """Its points are in pixels."""

    title: str
    x_label: str
    series: list[Series]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    legend: list[tuple[float, float]]  # where each series has its name
    best: Point | None


def line_chart(
    title: str,
    x_label: str,
    series: Sequence[Series],
    x_ticks: dict[float, str],
    *,
    lowest: float | None = None,
    best: Point | None = None,
) -> Chart:
    """Each point's y is a share. Points below `lowest` fall off the chart."""
    points = [point for own in series for point in own.points]
    levels = _levels(
        100 * (min(point.y for point in points) if lowest is None else lowest),
        100 * max(point.y for point in points),
    )
    x = _scale(
        min(*x_ticks, *(point.x for point in points)),
        max(*x_ticks, *(point.x for point in points)),
        LEFT + 8,
        RIGHT - 8,
    )
    y = _scale(levels[0], levels[-1], BOTTOM, TOP)

    def placed(point: Point) -> Point:
        return Point(x(point.x), y(100 * point.y), point.label)

    return Chart(
        title=title,
        x_label=x_label,
        series=[Series(own.name, own.style, list(map(placed, own.points))) for own in series],
        x_ticks=_spaced([(x(value), label) for value, label in sorted(x_ticks.items())]),
        y_ticks=[(y(level), f"{level:g}%") for level in levels],
        legend=_legend([own.name for own in series]),
        best=placed(best) if best else None,
    )


def _levels(lowest: float, highest: float) -> list[float]:
    """Round percentages from below the lowest to above the highest."""
    step = next(step for step in _STEPS if highest - lowest <= 5 * step)
    first = min(math.floor(lowest / step), round(100 / step) - 1)
    return [round(number * step, 1) for number in range(first, max(math.ceil(highest / step), first + 1) + 1)]


def _scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    return lambda value: round(
        start + (end - start) * ((value - low) / (high - low) if high > low else 0.5), 1
    )


def _spaced(ticks: list[tuple[float, str]]) -> list[tuple[float, str]]:
    """From the right, those that have room for their labels."""
    kept: list[tuple[float, str]] = []
    for tick in reversed(ticks):
        if not kept or kept[-1][0] - tick[0] > 30:
            kept.append(tick)
    return kept


def _legend(names: list[str]) -> list[tuple[float, float]]:
    places, x, y = [], 22.0, 238.0
    for name in names:
        size = 22 + 6.2 * width(name)
        if x + size > WIDTH + 10:
            x, y = 22, y + 14
        places.append((x, y))
        x += size
    return places
