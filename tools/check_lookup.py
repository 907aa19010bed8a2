"""Fails if a call in the headers could find a user's function by argument-dependent look-up.

usage: check_lookup.py SOURCE COMPILER_FLAG...
"""

import pathlib
import re
import subprocess
import sys

# A call with a template's arguments, or one of our own functions with one of CUDA's global types.
QUERIES = """
set traversal IgnoreUnlessSpelledInSource
set bind-root false
let ours isExpansionInFileMatching("include/gpucontainers/")
let member anyOf(cxxMethodDecl(), functionTemplateDecl(has(cxxMethodDecl())))
let global tagDecl(hasDeclContext(anyOf(translationUnitDecl(), linkageSpecDecl())))
match callExpr(ours, unless(cxxOperatorCallExpr()), hasArgument(0, anything()), \
  callee(unresolvedLookupExpr(unless(hasAnyDeclaration(member))).bind("call")))
match callExpr(ours, unless(cxxOperatorCallExpr()), callee(functionDecl(ours, unless(cxxMethodDecl()))), \
  callee(expr(ignoringImpCasts(declRefExpr().bind("call")))), \
  hasAnyArgument(expr(hasType(hasCanonicalType(anyOf(hasDeclaration(global), pointsTo(global)))))))
"""
# Operators, qualified names, the standard's and CCCL's hooks, ours,
# and what takes only numbers or only types of ours.
ALLOWED = re.compile(r"\W|\w+(<[^(]*>)?::|(begin|end|swap|get_property|stable_sort(_by_key)?)\(|gpucontainers_"
                     r"|GPUCONTAINERS_|(isnan|__\w+)\(|get_temporary_buffer<")
# These macros look for Thrust's functions and the user's overloads of them.
ON_PURPOSE = ("GPUCONTAINERS_DETAIL_ROUTE", "GPUCONTAINERS_DETAIL_PROBE")


def main():
    commands = [word for query in QUERIES.strip().splitlines() for word in ("-c", query)]
    found = subprocess.run(["clang-query-22", *commands, sys.argv[1], "--", *sys.argv[2:]],
                           check=True, capture_output=True, text=True).stdout
    places = set(re.findall(r'^(\S+?):(\d+):(\d+): note: "call" binds here', found, re.MULTILINE))
    if not places:
        sys.exit("no calls were found")
    open_calls = []
    for path, line, column in sorted(places):
        text = pathlib.Path(path).read_text("utf-8").splitlines()[int(line) - 1]
        call = text[int(column) - 1:]
        if not ALLOWED.match(call) and not text.startswith(ON_PURPOSE):
            open_calls.append(f"{path}:{line}: qualify this call: {call}")
    if open_calls:
        sys.exit("\n".join(open_calls))


main()
