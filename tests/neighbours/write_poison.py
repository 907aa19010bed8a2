"""Writes a header that declares a rival to every function in the library's `detail` namespaces.

Merely finding one by argument-dependent look-up stops the compilation.

usage: write_poison.py INCLUDE_FOLDER OUTPUT_HPP
"""

import pathlib
import re
import sys

# Others look these up on purpose, and so may we.
HOOKS = {
    "begin", "end", "get_property", "get_temporary_buffer", "return_temporary_buffer",
    "select_system", "swap", "copy_construct_range", "assign_value",
}
DECLARATION = re.compile(r"^(?![#/ }\n]|using|template|struct|class|static_assert)[^=(\n]*?\b([a-z]\w*)\(",
                         re.MULTILINE)
FRIEND = re.compile(r"\bfriend [^;{(]*?\b([a-z]\w*)\(")
KEYWORDS = {"alignas", "alignof", "decltype", "noexcept", "operator", "sizeof"}


def main():
    text = "".join(path.read_text("utf-8") for path in pathlib.Path(sys.argv[1]).rglob("*.[hi]pp"))
    algorithms = re.findall(r"^GPUCONTAINERS_DETAIL_ROUTE(?:_WITH)?\((\w+)", text, re.MULTILINE)
    names = {*DECLARATION.findall(text), *FRIEND.findall(text)} - HOOKS - KEYWORDS - {*algorithms}
    if not {"launch", "value_at"} <= names:
        sys.exit("the library's functions were not found")
    lines = [f"POISON({name})\n" for name in sorted(names) if not name.startswith("gpucontainers_")]
    pathlib.Path(sys.argv[2]).write_text("".join(lines), "utf-8")


main()
