"""A bar chart of speed ratios, as SVG."""

import math
from html import escape

Speeds = dict[str, float]

COLOURS = ("#9aa5b1", "#3b82c4", "#14804a", "#c47f17", "#8e44ad")
BAR_HEIGHT = 11
GAP = 9
PLOT_WIDTH = 560
TOP = 92


def text(x: float, y: float, words: str, size: int = 12, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{height:.0f}" fill="{colour}"/>'
    )


def bar_chart(title: str, caption: str, rows: list[tuple[str, Speeds]]) -> str:
    """Bars start at 1x on a logarithmic axis, so that a loss points the other way."""
    powers = [math.log2(speed) for _, speeds in rows for speed in speeds.values()]
    lowest, highest = math.floor(min([0, *powers])), math.ceil(max([1, *powers]))
    left = 30 + 6.5 * max((len(label) for label, _ in rows), default=0)
    series = list(dict.fromkeys(name for _, speeds in rows for name in speeds))
    colours = {name: COLOURS[i % len(COLOURS)] for i, name in enumerate(series)}

    def x_of(power: float) -> float:
        return left + PLOT_WIDTH * (power - lowest) / (highest - lowest)

    shapes = [text(16, 26, title, 16), text(16, 45, caption, 11)]
    for i, name in enumerate(series):
        shapes += [box(16 + 175 * i, 58, 11, 11, colours[name]), text(32 + 175 * i, 68, name)]

    y = TOP
    for label, speeds in rows:
        shapes.append(text(left - 10, y + BAR_HEIGHT * len(speeds) / 2 + 4, label, anchor="end"))
        for name, speed in speeds.items():
            start, end = sorted((x_of(0), x_of(math.log2(speed))))
            shapes += [
                box(start, y, end - start, BAR_HEIGHT - 1, colours[name]),
                text(end + 4, y + 9, f"{speed:.2f}x", 10),
            ]
            y += BAR_HEIGHT
        y += GAP

    width, height = max(left + PLOT_WIDTH + 60, 16 + 175 * len(series)), y + 26
    behind = [box(0, 0, width, height, "white")]
    for power in range(lowest, highest + 1):
        behind.append(box(x_of(power), TOP - 6, 1, y - TOP + 6, "#dde1e6" if power else "#333"))
        behind.append(text(x_of(power), y + 14, f"{2.0**power:g}x", anchor="middle"))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" font-family="sans-serif">'
    return "\n".join([head, *behind, *shapes, "</svg>\n"])
