"""Accuracy against dictionary size, as SVG: a panel per model and a line per selector."""

import math
from dataclasses import dataclass

from lanmu.dictionary.selection import SELECTORS
from lanmu.evaluate.compare import SettingResult
from lanmu.report.templating import template
from lanmu.train.models import MODELS, learner_for

WIDTH, HEIGHT = 330, 250
LEFT, RIGHT, TOP, BOTTOM = 46, 312, 32, 188
ACROSS = 3


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    row: SettingResult


@dataclass(frozen=True)
class Panel:
    model: str
    uses_dictionary: bool
    lines: dict[str, list[Point]]
    whole: Point
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def panels(rows: list[SettingResult]) -> list[Panel]:
    """All share one scale of accuracy. Sizes are on a log scale."""
    lowest, highest = (function(100 * row.accuracy for row in rows) for function in (min, max))
    step = next(step for step in (0.5, 1, 2, 5, 10, 20) if highest - lowest <= 5 * step)
    first = min(math.floor(lowest / step), round(100 / step) - 1)
    last = max(math.ceil(highest / step), first + 1)
    return [
        _panel(model, own, first * step, last * step, step)
        for model in MODELS
        if (own := sorted((row for row in rows if row.model == model), key=lambda row: row.words))
    ]


def _panel(model: str, rows: list[SettingResult], low: float, high: float, step: float) -> Panel:
    smallest, largest = max(rows[0].words, 1), max(rows[-1].words, 1)

    def x(words: int) -> float:
        share = (
            math.log(max(words, 1) / smallest) / math.log(largest / smallest) if largest > smallest else 0.5
        )
        return round(LEFT + 8 + (RIGHT - LEFT - 16) * share, 1)

    def y(percent: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (percent - low) / (high - low), 1)

    points = [Point(x(row.words), y(100 * row.accuracy), row) for row in rows]
    lines = {select: [point for point in points if point.row.select == select] for select in SELECTORS}
    x_ticks: list[tuple[float, str]] = []
    for words in (row.words for row in reversed(rows)):
        if not x_ticks or x_ticks[-1][0] - x(words) > 26:
            x_ticks.append((x(words), f"{words / 1000:.3g}k" if words >= 1000 else str(words)))
    levels = [low + step * number for number in range(round((high - low) / step) + 1)]
    whole = next(point for point in points if not point.row.select)
    lines = {select: line for select, line in lines.items() if line}
    return Panel(
        model,
        learner_for(model).uses_dictionary,
        lines,
        whole,
        x_ticks,
        [(y(level), f"{level:g}%") for level in levels],
    )


def curves_svg(rows: list[SettingResult]) -> str:
    return template("compare.svg").render(panels=panels(rows), across=ACROSS, width=WIDTH, height=HEIGHT)
