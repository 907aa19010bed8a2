#!/usr/bin/env python3
"""Reads the benchmarks' JSON lines, shows progress, and writes a table, JSON and a chart.

usage: report.py FOLDER
"""

import json
import sys
from pathlib import Path

from chart import Speeds, bar_chart

Record = dict


def time_text(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 0.9995:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def speed_text(speed: float) -> str:
    return f"{speed:.{2 if speed < 100 else 0}f}x"


def target_text(value: float, target: float, unit: str) -> str:
    if not target:
        return ""
    return f"{target:.3g}{unit}" + (", **missed**" if value < target else "")


def contenders(record: Record) -> dict[str, float]:
    return {name: seconds for name, seconds in record.items() if name not in ("kind", "work")}


def speeds(record: Record) -> Speeds:
    """How many times faster than its baseline each contender is."""
    if record["kind"] == "duel":
        return {"gpucontainers": record["peer_seconds"] / record["our_seconds"]}
    if record["kind"] == "speeds":
        return contenders(record)
    (_, baseline), *others = contenders(record).items()
    return {name: baseline / seconds for name, seconds in others}


def cells(record: Record) -> dict[str, str]:
    """A table row, by column heading."""
    row = {"Work": record["work"]}
    if record["kind"] == "figure":
        value, unit = record["value"], record["unit"]
        return row | {
            "Figure": f"{value:.3g}{unit}",
            "Target": target_text(value, record["target"], unit[0]),
        }
    if record["kind"] == "speeds":
        return row | {name: speed_text(speed) for name, speed in speeds(record).items()}
    if record["kind"] == "contest":
        baseline, seconds = next(iter(contenders(record).items()))
        others = {
            name.capitalize()[0] + name[1:]: speed_text(speed)
            for name, speed in speeds(record).items()
        }
        return row | {baseline: time_text(seconds)} | others
    (speed,) = speeds(record).values()
    return row | {
        "Peer": record["peer"],
        "Its time": time_text(record["peer_seconds"]),
        "Ours": time_text(record["our_seconds"]),
        "Speed": speed_text(speed),
        "Target": target_text(speed, record["target"], "x"),
    }


def table_line(texts) -> str:
    return "| " + " | ".join(texts) + " |"


def markdown(machine: str, groups: dict[str, list[Record]]) -> str:
    lines = [machine]
    for name, records in groups.items():
        lines += ["", f"## {name}"]
        headings = None
        for row in map(cells, records):
            if headings != list(row):
                headings = list(row)
                lines += ["", table_line(headings), table_line("---" for _ in headings)]
            lines.append(table_line(row.values()))
    return "\n".join(lines) + "\n"


def chart(machine: str, groups: dict[str, list[Record]]) -> str:
    """The whole programs where they were run, and otherwise whatever was."""
    if "programs" in groups:
        title = "Whole programs: speed against plain Thrust"
        records = [record for record in groups["programs"] if record["kind"] == "contest"]
    else:
        title = "Speed against the peer"
        records = [record for group in groups.values() for record in group]
    return bar_chart(
        title, machine, [(r["work"], speeds(r)) for r in records if r["kind"] != "figure"]
    )


def main(folder: Path) -> None:
    machine: Record = {}
    groups: dict[str, list[Record]] = {}
    for record in map(json.loads, sys.stdin):
        if record["kind"] == "machine":
            machine = {key: value for key, value in record.items() if key != "kind"}
        elif record["kind"] == "group":
            records = groups[record["name"]] = []
            place = "[{position}/{count}] ".format(**record) if "count" in record else ""
            print(place + record["name"], flush=True)
        else:
            records.append(record)
            print("  " + table_line(cells(record).values()), flush=True)
    if not groups:
        sys.exit("No benchmark ran, so nothing was written.")

    described = ", ".join(f"{key} {value}" for key, value in machine.items())
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {
        "results.json": json.dumps({"machine": machine, "groups": groups}, indent=1) + "\n",
        "results.md": markdown(described, groups),
        "chart.svg": chart(described, groups),
    }.items():
        (folder / name).write_text(text, encoding="utf-8")
    print(f"{described}\nWrote results.md, results.json and chart.svg in {folder}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
