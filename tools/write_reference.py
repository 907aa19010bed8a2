#!/usr/bin/env python3
"""Writes the member reference to standard output, from Doxygen's XML of the headers.

usage: write_reference.py XML_FOLDER

It fails for a member whose comment does not tell whether it waits.
"""

import re
import sys
import xml.etree.ElementTree as xml
from pathlib import Path

HEAD = """# Member reference

`tools/run reference` writes this page from the headers' comments, which also say what each member throws.
*Ordered* calls wait in blocking mode, and are queued on a stream or in a scope.
[The table of waits](../streams.md#does-it-wait) says what each kind of call waits for.
"""
NEVER, ORDERED, MAY, WAITS = "Never waits", "Ordered", "May wait", "Waits"
# Of these, the first that a comment has decides.
PHRASES = [
    (r"never (throws? or )?waits?\b|nothing waits|none (of these )?waits|makes no CUDA call", NEVER),
    (r"may wait|\bwaits?\b[^.]* (only|if|unless)\b|waits? (and throws )?as\b|Checked\.", MAY),
    (r"(?<!stream-)\bordered\b(?! (with|both|behind))", ORDERED),
    (r"\bwaits?\b|host read", WAITS),
]
LIKE_THE_LAST = r"^(the same|as the (other|member)|the rest)"
LIKE_ANOTHER = r"^(?:Waits and throws a|A)s `([^`(]+)"

INTERNAL = r"=delete|GPUCONTAINERS_|bound_stream|bounded_size|recorded_graph|fault_bytes|relocatable|^place\("
COMMON = {"stream_owner": "Every container", "policy_source": "Every view"}

INCLUDE = Path(__file__).parent.parent / "include"
folder = Path(sys.argv[1])
unknown = []


def text_of(node):
    """A comment as Markdown, less its examples."""
    if node is None or node.tag in ("programlisting", "verbatim", "itemizedlist"):
        return ""
    inner = (node.text or "") + "".join(text_of(each) + (each.tail or "") for each in node)
    return f"`{inner}`" if node.tag == "computeroutput" else inner


def comment_of(node):
    parts = (text_of(node.find(name)) for name in ("briefdescription", "detaileddescription"))
    return " ".join(" ".join(parts).split())


def first_sentence(comment):
    return re.match(r"(?:`[^`]*`|[^`])*?(?:\.(?= |$)|$)", comment)[0]


def wait_in(comment):
    return next((kind for phrase, kind in PHRASES if re.search(phrase, comment, re.I)), None)


def heading_over(member):
    """The nearest plain comment above a member, which speaks of several. Doxygen leaves those out."""
    file, line = place_of(member)
    above = (INCLUDE / file).read_text().splitlines()[:line]
    in_class = re.split(r"^ public:", "\n".join(above), flags=re.M)[-1]
    headings = re.findall(r"(?:^  //(?!/).*\n)+", in_class, re.M)
    return " ".join(headings[-1].replace("//", "").split()) if headings else ""


def call_of(member, class_name):
    name = member.findtext("name").replace("operator ", "to ").replace("operator", "")
    if not text_of(member.find("type")).replace("constexpr", "").strip() and not name.startswith("to "):
        name = "destructor" if name.startswith("~") else class_name
    if name == "destructor" or name.startswith("to ") or not name[0].isalpha():
        return name
    names = []
    for each in member.findall("param"):
        word = each.findtext("declname") or (re.findall(r"(\w+)_t\b", text_of(each.find("type"))) or ["other"])[-1]
        word += "..." * ("..." in text_of(each.find("type")))
        names += [f"[{word}]" if each.find("defval") is not None else word] * (word != "allocator")
    return f"{name}({', '.join(names)})"


def functions_of(compound):
    """A class's public functions, and those of its bases in `detail`, whose constructors it inherits."""
    for each in compound.iter("memberdef"):
        name, is_own = each.findtext("name"), each.get("id").startswith(compound.get("id"))
        is_for_users = not re.search(INTERNAL, name + each.findtext("argsstring", ""))
        if each.get("kind") == "function" and each.get("prot") == "public" and is_own and is_for_users:
            yield each
    for base in compound.findall("basecompoundref"):
        name = re.match(r"[\w:]+", base.text)[0].split("::")[-1]
        if name in classes and name not in COMMON:
            yield from functions_of(load(classes[name]))


def members_of(compound, class_name):
    """Each function with what its comment, or else a comment above it, says of waits."""
    known, last = {}, None
    about = comment_of(compound)
    for member in sorted(functions_of(compound), key=place_of):
        name, comment = member.findtext("name").replace("operator", ""), comment_of(member)
        like = re.search(LIKE_ANOTHER, comment)
        is_plain = re.search(r"noexcept(?!\()|=default", member.findtext("argsstring")) and "wait and throw as" not in about
        kind = (
            (like and known.get(like[1]))
            or wait_in(comment)
            or known.get(name)
            or (re.search(LIKE_THE_LAST, comment, re.I) and last)
            or wait_in(heading_over(member))
            or ((is_plain or re.search(r"\b(only|no member|never)\b[^.]* waits?\b", about, re.I)) and NEVER)
            or (wait_in(about) and MAY)
        )
        if not kind:
            unknown.append("%s:%d: %s" % (*place_of(member), name))
        known[name] = last = kind
        yield kind, call_of(member, class_name)


def place_of(member):
    return member.find("location").get("file"), int(member.find("location").get("line"))


def load(refid):
    return xml.parse(folder / f"{refid}.xml").find("compounddef")


index = xml.parse(folder / "index.xml").findall("compound")
named = {each.findtext("name"): each.get("refid") for each in index if each.get("kind") in ("class", "struct")}
classes = {name.split("::")[-1]: refid for name, refid in named.items()}
public = [each.findtext("name")[15:] for each in index if each.get("kind") == "class" and re.fullmatch(r"gpucontainers::\w+", each.findtext("name"))]
lines, shown = [HEAD], {}
for name in [*COMMON, *sorted(public, key=lambda each: each.replace("basic_", ""))]:
    compound = load(classes[name])
    lines.append(f"## {COMMON[name]}\n" if name in COMMON else f"## {name}\n\n{first_sentence(comment_of(compound))}\n")
    members = list(dict.fromkeys(members_of(compound, name)))
    # The members that a class shares with a large one are listed once.
    shape = {(kind, call.replace(name, "")) for kind, call in members}
    twin = next((other for other, its in shown.items() if len(its) > 40 and its <= shape), None)
    if twin:
        lines.append(f"It has the members of [{twin}](#{twin}).\n")
        members = [(kind, call) for kind, call in members if (kind, call.replace(name, "")) not in shown[twin]]
    shown[name] = shape
    for kind in (NEVER, ORDERED, MAY, WAITS):
        if calls := [f"`{call}`" for each, call in members if each == kind]:
            lines.append(f"- **{kind}:** {', '.join(calls)}")
    lines += [""] * bool(members)

lines.append("## Functions\n")
space = load(next(each for each in index if each.findtext("name") == "gpucontainers").get("refid"))
functions = {}
for member in space.iter("memberdef"):
    name, comment = member.findtext("name"), comment_of(member)
    if member.get("kind") in ("function", "variable") and re.fullmatch(r"[a-z]\w+", name) and name != "swap" and name not in classes and comment:
        call = first_sentence(comment)
        if member.get("kind") == "function":
            call = f"`{call_of(member, name)}`: {call}"
        elif not call.startswith(f"`{name}("):
            call = f"`{name}`: {call}"
        functions.setdefault(name, call)
lines += [f"- {functions[name]}" for name in sorted(functions)]

if unknown:
    sys.exit("These comments do not say whether the member waits:\n" + "\n".join(sorted(set(unknown))))
print("\n".join(lines))
