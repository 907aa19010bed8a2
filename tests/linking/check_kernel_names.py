"""Fails if a function of the library launches a kernel, and has one name in every build.

The linker keeps one copy of such a function, with the kernels of whichever file it came from.

usage: check_kernel_names.py OBJECT_FILE...
"""

import bisect
import collections
import re
import subprocess
import sys

LAUNCHES = re.compile(r"^(__)?cuda(LaunchKernel|GraphAddKernelNode)")
OURS = re.compile(r"^_ZZ*N[KRO]*13gpucontainers(?!L)")
# Our namespace for one build, and those of Thrust and CUB.
NAMES_ITS_BUILD = re.compile(r"kernels_\d+_sm_|(THRUST|CUB)_\d+_SM_|_V_\d+_SM_")
# It looks for the kernel among those of all the builds.
IS_SAFE = re.compile(r"17launch_any_build")


def read(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def callers_in(path):
    """Maps each function to those that refer to it."""
    sections = dict(re.findall(r"^ *\[ *(\d+)\] (\S+)", read("readelf", "-SW", path), re.MULTILINE))
    functions = collections.defaultdict(list)
    symbols = r"^ *\d+: (\w+) +\w+ FUNC +\w+ +\w+ +(\d+) (\S+)"
    for start, section, name in sorted(re.findall(symbols, read("readelf", "-sW", path), re.MULTILINE)):
        functions[sections[section]].append((int(start, 16), name))

    def function_at(section, offset):
        place = bisect.bisect(functions[section], (offset, "~"))
        return functions[section][place - 1][1] if place else None

    callers = collections.defaultdict(set)
    section = None
    for line in read("readelf", "-rW", path).splitlines():
        words = line.split()
        if line.startswith("Relocation section"):
            section = words[2].strip("'").removeprefix(".rela")
        elif len(words) == 7 and section.startswith(".text"):
            callee = words[4]
            if callee.startswith(".text"):  # A static function, four bytes behind the addend.
                callee = function_at(callee, int(words[5] + words[6], 16) + 4)
            callers[callee].add(function_at(section, int(words[0], 16)))
    # Calls between the static functions of one section have no relocations.
    caller = None
    for line in read("objdump", "-d", "--no-show-raw-insn", "-j", ".text", path).splitlines():
        if line.endswith(">:"):
            caller = line[line.index("<") + 1:-2]
        elif line.endswith(">") and "+0x" not in line:
            callers[line[line.index("<") + 1:-1]].add(caller)
    return callers


def main():
    wrong = set()
    for path in sys.argv[1:]:
        callers = callers_in(path)
        left = [name for name in callers if name and LAUNCHES.match(name)]
        launching = set()
        while left:
            for caller in callers[left.pop()] - launching - {None}:
                launching.add(caller)
                if not IS_SAFE.search(caller):
                    left.append(caller)
        wrong |= {name for name in launching
                  if OURS.match(name) and not NAMES_ITS_BUILD.search(name) and not IS_SAFE.search(name)}
    if wrong:
        sys.exit(subprocess.run("c++filt", input="\n".join(sorted(wrong)), capture_output=True,
                                text=True, check=True).stdout)


main()
