"""Turns the manual's table of waits into one `check_row` for each of its examples.

usage: extract_waits.py OUTPUT PAGE
"""

import re
import sys
from pathlib import Path

section = Path(sys.argv[2]).read_text(encoding="utf-8").split("## Does it wait?")[1].split("\n## ")[0]
checks = []
for row in [line for line in section.splitlines() if line.startswith("|")][2:]:
    _, _, examples, *answers, _ = (cell.strip() for cell in row.split("|"))
    flags = ", ".join("false" if each == "no" else "true" for each in answers)
    for call in re.findall(r"`([^`]+)`", examples):
        checks.append(f'check_row("{call}", {{{flags}}}, CALL({call}));\n')
if not checks:
    sys.exit("The table has no examples.")
Path(sys.argv[1]).write_text("".join(checks), encoding="utf-8")
