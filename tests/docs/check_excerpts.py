"""Checks that each line of a page's `c++` excerpts is a line of the program that it describes.

usage: check_excerpts.py PAGE PROGRAM
"""

import re
import sys
from pathlib import Path

page, program = (Path(name).read_text(encoding="utf-8") for name in sys.argv[1:])
excerpts = re.findall(r"^```c\+\+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
quoted = {line.strip() for excerpt in excerpts for line in excerpt.splitlines()}
strays = quoted - {line.strip() for line in program.splitlines()}
if strays or not quoted:
    sys.exit(f"Of {len(quoted)} quoted lines, the program lacks: {sorted(strays)}")
