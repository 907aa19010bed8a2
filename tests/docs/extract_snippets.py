"""Writes the C++ snippets of Markdown pages as one CUDA file.

usage: extract_snippets.py OUTPUT PAGE...
"""

import re
import sys
from pathlib import Path

SNIPPET = re.compile(r"^```cpp\n(.*?)^```", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*", re.MULTILINE)
KERNEL = re.compile(r"^__global__ (?:.*\{\n(?: .*\n)*\}|.*)", re.MULTILINE)

includes = ['#include "context.hpp"']
bodies = []
for page in map(Path, sys.argv[2:]):
    text = page.read_text(encoding="utf-8")
    for match in SNIPPET.finditer(text):
        includes += INCLUDE.findall(match[1])
        line = text.count("\n", 0, match.start(1)) + 1
        code = f'\n#line {line} "{page}"\n' + INCLUDE.sub("", match[1])
        if "int main(" not in code:
            code = "\n".join(KERNEL.findall(code)) + "\nvoid run() {" + KERNEL.sub("", code) + "}"
        bodies.append(f"namespace context::snippet_{len(bodies)} {{\n{code}\n}}\n")
if not bodies:
    sys.exit("The pages have no C++ snippets.")
Path(sys.argv[1]).write_text("\n".join(includes + bodies), encoding="utf-8")
