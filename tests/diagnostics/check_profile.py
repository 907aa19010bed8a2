"""Runs a program under GPUCONTAINERS_PROFILE, and checks its trace and its summary.

usage: check_profile.py own|unedited PROGRAM...

Perfetto's trace processor is in no package registry, so the trace is held to the rules of the Trace
Event Format that it reads.
"""

import collections
import decimal
import json
import os
import pathlib
import subprocess
import sys
import tempfile

STAGE = 'a "quoted"\\x0a\\ größe %s'


def run(pattern, *arguments, **environment):
    done = subprocess.run(
        [*sys.argv[2:], *arguments],
        env={**os.environ, "GPUCONTAINERS_PROFILE": str(pattern), **environment},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    print(done.stderr)
    assert done.returncode == 0
    return done


def load(path):
    """The events, whose spans must nest within each thread."""
    events = json.loads(path.read_text("utf-8"), parse_float=decimal.Decimal)
    threads = collections.defaultdict(list)
    for event in events:
        assert isinstance(event["name"], str) and isinstance(event["pid"], int)
        assert event["ph"] == "M" or event["ts"] >= 0
        if event["ph"] == "X":
            assert event["dur"] >= 0 and isinstance(event["cat"], str)
            threads[event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
        elif event["ph"] == "C":
            assert 0 <= event["args"]["bytes"] < 2**60
        else:
            assert event["ph"] == "M"
    for spans in threads.values():
        open_ends = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            while open_ends and open_ends[-1] <= start:
                open_ends.pop()
            assert not open_ends or end <= open_ends[-1]
            open_ends.append(end)
    return events


def named(events, name):
    return [event for event in events if event["name"] == name]


def check_own(folder):
    summary = run(folder / "trace.json").stderr
    events = load(folder / "trace.json")
    assert len(named(events, "gc::fill")) == 100
    assert len(named(events, STAGE + "/fill")) == 1
    assert named(events, "gc::to_host")[0]["tid"] != named(events, "gc::fill")[0]["tid"]
    assert len([event for event in events if event.get("cat") == "wait"]) > 100
    assert {"bytes": 4 << 20} in [e.get("args") for e in named(events, "gpucontainers: transfer")]
    assert [e["args"]["bytes"] for e in named(events, "positions (device 0)")] == [4 << 20, 0]
    assert f'100 waits: gc::fill under "{STAGE}/fill". Queue it' in summary
    assert f"peaked at 5.0 MiB: positions (device 0) 4.0 MiB, {STAGE}/fill (device 0) 1.0" in summary
    assert '60 single elements, 60 of them in reading an element under "check"' in summary
    assert 'would gain most is "Add a scope"' in summary

    for path in (folder / "missing" / "trace.json", "/dev/full"):
        assert run(path).stderr.count("cannot write the profile") == 1
    assert run("").stderr == ""

    run(folder / "rank%q{RANK}-%p.json", "fork", RANK="7")
    (path,) = folder.glob("rank*")
    assert path.name == f"rank7-{load(path)[0]['pid']}.json"

    done = run(folder / "long.json", "long")
    assert "leaves out what took under 10 us" in done.stderr
    # A sanitizer holds freed memory back.
    assert int(done.stdout) < 1024 or "GPUCONTAINERS_UNDER_CHECKER" in os.environ
    assert (folder / "long.json").stat().st_size < 48 << 20
    counts = [e for e in json.loads((folder / "long.json").read_text()) if e["ph"] == "C"]
    assert not any({e["name"]: e["args"]["bytes"] for e in counts}.values())


def check_unedited(folder):
    summary = run(folder / "trace.json").stderr
    assert len(named(load(folder / "trace.json"), "thrust::inclusive_scan")) == 100
    assert "100 waits: thrust::inclusive_scan. Queue it" in summary
    assert "61 single elements" in summary
    assert 'would gain most is "Change the type"' in summary


with tempfile.TemporaryDirectory() as temporary:
    {"own": check_own, "unedited": check_unedited}[sys.argv[1]](pathlib.Path(temporary))
