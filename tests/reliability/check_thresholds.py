"""Fails if thresholds.hpp has a size that no test names.

usage: check_thresholds.py THRESHOLDS_HPP TESTS_FOLDER
"""

import pathlib
import re
import sys

# Units, and what `scanned_per_thread` is made from.
PARTS = {"kibibyte", "mebibyte", "scanned_bytes"}


def main():
    header = pathlib.Path(sys.argv[1]).read_text("utf-8")
    sizes = set(re.findall(r"^(?:inline )?constexpr (?:\S+ )+?(\w+)(?: =|\()", header, re.MULTILINE))
    tests = "".join(path.read_text("utf-8") for path in pathlib.Path(sys.argv[2]).rglob("*.[ch]*")
                    if path.suffix in {".cpp", ".cu", ".hpp"})
    missing = sizes - PARTS - set(re.findall(r"threshold::(\w+)", tests))
    if not sizes or missing:
        sys.exit("in no test: " + ", ".join(sorted(missing)))


main()
