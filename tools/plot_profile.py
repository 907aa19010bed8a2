#!/usr/bin/env python3
"""Draws a profile's device memory by label, and the host's waits, as SVG.

usage: tools/plot_profile.py TRACE > PICTURE
"""

import json
import pathlib
import sys

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "benchmarks"))
from chart import COLOURS, box, text

LEFT, WIDTH, TOP, HEIGHT = 80, 680, 64, 200


def main():
    events = json.loads(pathlib.Path(sys.argv[1]).read_text("utf-8"))
    counts = [e for e in events if e["ph"] == "C" and "(device " in e["name"]]
    waits = [e for e in events if e.get("cat") == "wait"]
    if not counts:
        sys.exit("this trace has no device memory")
    # What comes before the first wait is mostly the start of CUDA.
    start, end = min(e["ts"] for e in waits or counts), counts[-1]["ts"]

    held, steps = {}, []
    for event in counts:
        held[event["name"]] = event["args"]["bytes"]
        steps.append((event["ts"], dict(held)))
    labels = [name for name in held if any(time > start and now.get(name) for time, now in steps)]
    peak = max(sum(now.values()) for _, now in steps)

    def x_of(time):
        return LEFT + WIDTH * min(max(time - start, 0) / max(end - start, 1), 1)

    bottom = TOP + HEIGHT
    shapes = [box(0, 0, LEFT + WIDTH + 30, bottom + 62, "white")]
    shapes.append(text(16, 24, "Device memory by label, and the host's waits", 16))
    for i, name in reversed(list(enumerate(labels))):
        colour = COLOURS[(i + 1) % len(COLOURS)]
        path = "".join(
            f"H{x_of(time):.1f}V{bottom - HEIGHT * sum(now.get(n, 0) for n in labels[: i + 1]) / peak:.0f}"
            for time, now in steps
        )
        shapes.append(f'<path d="M{LEFT} {bottom}{path}V{bottom}Z" fill="{colour}"/>')
        shapes += [box(LEFT + 175 * i, 38, 11, 11, colour), text(LEFT + 16 + 175 * i, 48, name)]
    for wait in waits:
        left = x_of(wait["ts"])
        shapes.append(box(left, bottom + 12, max(x_of(wait["ts"] + wait["dur"]) - left, 0.5), 18, "#b3261e"))
    shapes += [
        text(LEFT - 8, TOP + 8, f"{peak / 2**20:.0f} MiB", anchor="end"),
        text(LEFT - 8, bottom, "0", anchor="end"),
        text(LEFT - 8, bottom + 25, "waits", anchor="end"),
        text(LEFT, bottom + 48, "0"),
        text(LEFT + WIDTH, bottom + 48, f"{(end - start) / 1000:.1f} ms", anchor="end"),
    ]
    size = f'width="{LEFT + WIDTH + 30}" height="{bottom + 62}"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">', *shapes, "</svg>", sep="\n")


main()
