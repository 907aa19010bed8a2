"""Fails if Thrust has an algorithm that routing.hpp does not name.

usage: check_routing.py ROUTING_HPP THRUST_INCLUDE_FOLDER...
"""

import pathlib
import re
import sys

NOT_ALGORITHMS = {
    "free", "get_per_device_resource", "get_temporary_buffer", "malloc", "return_temporary_buffer",
}


def algorithms_in(folder):
    """The public functions whose first parameter is a policy."""
    text = "".join(path.read_text("utf-8") for path in folder.glob("thrust/*.h"))
    return set(re.findall(r"(\w+)\s*\(\s*const (?:\w+::)*execution_policy_base", text))


def main():
    routing = pathlib.Path(sys.argv[1]).read_text("utf-8")
    routed = set(re.findall(r"^GPUCONTAINERS_DETAIL_ROUTE(?:_WITH)?\((\w+)", routing, re.MULTILINE))
    found = set().union(*(algorithms_in(pathlib.Path(each)) for each in sys.argv[2:]))
    if "sort" not in found:
        sys.exit("Thrust's headers were not found")
    missing = found - NOT_ALGORITHMS - routed
    if missing:
        sys.exit("not routed: " + ", ".join(sorted(missing)))


main()
