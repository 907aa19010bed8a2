"""Fails if a function of the library launches a kernel, and has one name in every build.

The linker keeps one copy of such a function, with the kernels of whichever file it came from.

usage: check_kernel_names.py OBJECT_FILE...     64-bit ELF, built with -ffunction-sections
"""

import collections
import pathlib
import re
import struct
import subprocess
import sys

LAUNCHES = re.compile(r"(__)?cuda(LaunchKernel|GraphAddKernelNode)")
IS_OURS = re.compile(r"_Z+N[KRO]*13gpucontainers")
# A static function, or one with a lambda of such a function among its template arguments.
IS_STATIC = re.compile(r"(13gpucontainers|6detail|ZNS\w?_)L\d")
IS_A_LIBRARYS = re.compile(r"_Z+L?N?[KRO]*(13gpucontainers|6thrust|3cub|4cuda|St|\d+(__device_stub|cuda))")
# Our namespace for one build, and those of Thrust and CUB.
NAMES_ITS_BUILD = re.compile(r"kernels_\d+_sm_|_\d+_SM_")
FINDS_ITS_BUILD = re.compile(r"16launch_any_build")


def callers_in(path):
    """Maps each function to those that refer to it. readelf takes minutes over so many sections."""
    data = pathlib.Path(path).read_bytes()
    table, = struct.unpack_from("<Q", data, 0x28)
    count, names = struct.unpack_from("<HH", data, 0x3c)
    header = collections.namedtuple("header", "name type flags address offset size link info")

    def section(index):
        return header(*struct.unpack_from("<IIQQQQII", data, table + 64 * index))

    def entries(of, layout):
        return list(struct.iter_unpack(layout, data[of.offset:of.offset + of.size]))

    def text(strings, offset):
        start = sections[strings].offset + offset
        return data[start:data.index(0, start)].decode()

    # Numbers that do not fit the file's header are in the first section's.
    sections = [section(index) for index in range(count or section(0).size)]
    names = sections[0].link if names == 0xffff else names
    functions = [text(names, each.name).partition(".text.")[2].rpartition(".")[2] for each in sections]
    symbol_table = next(each for each in sections if each.type == 2)
    far_sections = next((entries(each, "<I") for each in sections if each.type == 18), None)
    symbols = [functions[far_sections[index][0] if home == 0xffff else home if home < 0xff00 else 0]
               or text(symbol_table.link, name)
               for index, (name, home) in enumerate(entries(symbol_table, "<I2xH16x"))]
    callers = collections.defaultdict(set)
    for each in sections:
        if each.type == 4 and functions[each.info]:
            for symbol, in entries(each, "<12xI8x"):
                callers[symbols[symbol]].add(functions[each.info])
    return callers


def launching_in(path):
    callers = callers_in(path)
    left = [name for name in callers if LAUNCHES.match(name)]
    found = set()
    while left:
        for caller in callers[left.pop()] - found:
            if IS_A_LIBRARYS.match(caller) and not FINDS_ITS_BUILD.search(caller):
                found.add(caller)
                left.append(caller)
    return found


def main():
    ours = {name for path in sys.argv[1:] for name in launching_in(path) if IS_OURS.match(name)}
    if not ours:
        sys.exit("no launches were found")
    wrong = {name for name in ours if not (NAMES_ITS_BUILD.search(name) or IS_STATIC.search(name))}
    if wrong:
        sys.exit(subprocess.run("c++filt", input="\n".join(sorted(wrong)), capture_output=True,
                                text=True, check=True).stdout)


main()
