"""Pretty-printers for gdb and cuda-gdb: `source gpucontainers_printers.py`.

On the host, device elements are fetched by calling CUDA in the stopped program, behind the work
queued on the container's stream. A core file shows shapes alone.
"""

import itertools
import json
import math
import re

import gdb

DEVICE_SPACE = 0
COPY_DEFAULT = 4
CHUNK_ELEMENTS = 256


def field(value, name):
    """A member of `value` or of a base, also where a using-declaration hides it."""
    for each in value.type.strip_typedefs().fields():
        # In a kernel's debug information, a base is a member with a made-up name.
        is_base = each.is_base_class or (each.name or "").startswith("__b_")
        found = field(value[each], name) if is_base else None
        if found is not None:
            return found
        if each.name == name:
            return value[each]
    return None


def raw_pointer(pointer):
    """Unwraps our fancy pointers and Thrust's."""
    while pointer.type.strip_typedefs().code != gdb.TYPE_CODE_PTR:
        ours = field(pointer, "address_")
        pointer = ours if ours is not None else field(pointer, "m_iterator")
    return pointer


def call(result, function, *arguments):
    """Calls a function without debug information, whose arguments are all one word."""
    types = ", ".join(["long"] * len(arguments))
    values = ", ".join(f"{int(each)}L" for each in arguments)
    return int(gdb.parse_and_eval(f"(({result} (*)({types})) {function})({values})"))


def is_in_kernel():
    """cuda-gdb gives device frames an architecture of their own."""
    name = gdb.selected_frame().architecture().name()
    return not name.startswith(("i386", "aarch64"))


def download(address, size, stream):
    # The debugger would take a plain `free` for any variable or enumerator of that name.
    buffer = call("long", "__libc_malloc", max(size, 4))
    try:
        # A copy would join the capture, and a wait would spoil it.
        status = call("int", "cudaStreamIsCapturing", stream, buffer)
        if status != 0 or any(bytes(gdb.selected_inferior().read_memory(buffer, 4))):
            raise gdb.error("the stream has failed or is being captured")
        status = call("int", "cudaMemcpyAsync", buffer, address, size, COPY_DEFAULT, stream)
        if status != 0 or call("int", "cudaStreamSynchronize", stream) != 0:
            raise gdb.error("the copy from the device failed")
        return bytes(gdb.selected_inferior().read_memory(buffer, size))
    finally:
        call("int", "__libc_free", buffer)


class Cells:
    """Any strided run of elements. `stream` is None where the debugger can read them itself."""

    def __init__(self, first, extents, strides, stream):
        self.pointer_type = raw_pointer(first).type.strip_typedefs()
        self.type = self.pointer_type.target()
        self.first = int(raw_pointer(first))
        self.extents = extents
        self.strides = strides or [self.type.sizeof]
        self.stream = stream

    def __iter__(self):
        *outer, cols = self.extents
        size = self.type.sizeof
        chunk = CHUNK_ELEMENTS if self.strides[-1] == size else 1
        rows = range(math.prod(outer))
        for row, start in ((r, c) for r in rows for c in range(0, cols, chunk)):
            index = divmod(row, outer[-1])[-len(outer) :] if outer else ()
            address = self.first + sum(i * s for i, s in zip((*index, start), self.strides))
            for col, value in enumerate(self.read(address, min(chunk, cols - start)), start):
                yield "[" + ",".join(map(str, (*index, col))) + "]", value

    def read(self, address, count):
        size = self.type.sizeof
        if self.stream is None:
            first = gdb.Value(address).cast(self.pointer_type)
            return (first[i] for i in range(count))
        data = download(address, count * size, self.stream)
        return (gdb.Value(data[i * size : (i + 1) * size], self.type) for i in range(count))


class Printer:
    def __init__(self, title, cells):
        self.title = title
        self.cells = cells

    def to_string(self):
        return self.title

    def children(self):
        try:
            yield from self.cells
        except gdb.error as error:
            yield "unreadable", str(error)


def has_cuda_backend():
    """Only there is the runtime linked."""
    try:
        gdb.parse_and_eval("&cudaMemcpyAsync")
        return True
    except gdb.error:
        return False


def stream_to_read_on(space, queue):
    is_direct = int(space) != DEVICE_SPACE or not has_cuda_backend()
    return None if is_direct or is_in_kernel() else int(queue["handle"])


def vector_parts(vector):
    """The first element, the size, the capacity, the queue and the stream to read on."""
    core = field(vector, "core_")
    owned = field(core, "owned")
    block = owned["block_"]
    queue = owned["binding_"]["bound_"]
    stream = stream_to_read_on(core.type.strip_typedefs().template_argument(1), queue)
    return block["address"], int(owned["size_"]), int(block["capacity"]), queue, stream


def mode_of(queue):
    is_ordered = queue is not None and field(queue, "is_ordered")
    return f" on stream {int(field(queue, 'handle')):#x}" if is_ordered else ""


def grid_printer(name, first, box, rank, queue, stream):
    extents, strides = (
        [int(box[part][i]) for i in range(3 - rank, 3)] for part in ("extent", "stride")
    )
    title = f"{name} of {' x '.join(map(str, extents))}"
    pitch = f", pitch {strides[-2]}" if rank > 1 else ""
    return Printer(title + pitch + mode_of(queue), Cells(first, extents, strides, stream))


def print_vector(name, value):
    first, size, capacity, queue, stream = vector_parts(value)
    title = f"{name} of length {size}, capacity {capacity}{mode_of(queue)}"
    return Printer(title, Cells(first, [size], None, stream))


def print_grid(name, value):
    first, _, _, queue, stream = vector_parts(field(value, "cells_"))
    rank = 2 if name == "pitched_matrix" else 3
    return grid_printer(name, first, field(value, "shape_"), rank, queue, stream)


def print_view(name, value):
    first = value["first_"]
    queue = field(first, "bound_")
    stream = None
    if not is_in_kernel():
        stream = stream_to_read_on(first.type.strip_typedefs().template_argument(1), queue)
    if name == "grid_view":
        # A kernel's types list no template arguments, so this reads the name.
        rank = int(re.search(r"(\d)\w*,[^,]*,[^,]*$", value.type.strip_typedefs().tag)[1])
        return grid_printer("view", first, value["shape_"], rank, queue, stream)
    size = int(value["size_"])
    return Printer(f"span of length {size}{mode_of(queue)}", Cells(first, [size], None, stream))


def print_mirror(name, value):
    """Both sides as they are: fetching would change what is stale."""
    core = value["core_"]
    states = core["states"]
    news = [side for side, bit in (("host", 1), ("device", 2)) if int(states["runs_in_state_"][bit])]
    title = f"{name} of length {int(states['size_'])}"
    title += f", news on the {' and the '.join(news)}" if news else ""
    return Printer(title, [(side, core[side]) for side in ("host", "device")])


def print_scalar(name, value):
    first, size, _, queue, stream = vector_parts(value["value_"])
    cells = Cells(first, [min(size, 1)], None, stream)
    return Printer(name + mode_of(queue), (("value", v) for _, v in cells))


def bounded_size(value, capacity):
    """Fetching the size reports no overflow, and so leaves one for the program to find."""
    state, has_state, _, _, stream = vector_parts(field(value, "state_"))
    return sum(min(int(now["size"]), capacity) for _, now in Cells(state, [has_state], None, stream))


def print_bounded(name, value):
    first, capacity, _, queue, stream = vector_parts(field(value, "places_"))

    def elements():
        yield from Cells(first, [bounded_size(value, capacity)], None, stream)

    return Printer(f"{name} of capacity {capacity}{mode_of(queue)}", elements())


def column_parts(value):
    """The cells of each column of a `column_block`, and its queue."""
    _, _, _, queue, stream = vector_parts(field(value, "block_"))
    layout = field(value, "layout_")
    bases = layout["columns"]
    pointers = [bases[each] for each in bases.type.strip_typedefs().fields()]
    sizes = layout["size"]["_M_elems"]
    return [
        Cells(each["first"], [int(sizes[i])], None, stream)
        for i, each in enumerate(pointers)
    ], queue


def row_cells(columns):
    rows = enumerate(zip(*columns))
    return ((f"[{r},{c}]", v) for r, row in rows for c, (_, v) in enumerate(row))


def print_columns(_name, value):
    columns, queue = column_parts(value)
    title = f"soa_vector of length {columns[0].extents[0]}{mode_of(queue)}"
    return Printer(title, row_cells(columns))


def print_bounded_columns(_name, value):
    columns, queue = column_parts(field(value, "places_"))
    capacity = columns[0].extents[0]

    def cells():
        columns[0].extents = [bounded_size(value, capacity)]
        yield from row_cells(columns)

    return Printer(f"bounded_soa_vector of capacity {capacity}{mode_of(queue)}", cells())


def print_ragged(name, value):
    (values, offsets, _), queue = column_parts(value)

    def cells():
        remaining = iter(values)
        for row, (first, last) in enumerate(itertools.pairwise(int(v) for _, v in offsets)):
            for col, (_, cell) in zip(range(last - first), remaining):
                yield f"[{row},{col}]", cell

    return Printer(f"{name} of {max(offsets.extents[0] - 1, 0)} rows{mode_of(queue)}", cells())


def print_bits(_name, value):
    (words,), queue = column_parts(value)
    size = int(value["size_"]) if words.extents[0] else 0
    bits = (int(word) >> k & 1 for _, word in words for k in range(32))
    cells = ((f"[{i}]", bit) for i, bit in zip(range(size), bits))
    return Printer(f"bit_vector of length {size}{mode_of(queue)}", cells)


def print_column_major(name, value):
    first, _, _, queue, stream = vector_parts(field(value["columns_"], "cells_"))
    box = field(value["columns_"], "shape_")
    extents, strides = ([int(box[part][i]) for i in (2, 1)] for part in ("extent", "stride"))
    title = f"{name} of {extents[0]} x {extents[1]}, pitch {strides[1]}{mode_of(queue)}"
    return Printer(title, Cells(first, extents, strides, stream))


def print_reference(_name, value):
    stream = stream_to_read_on(DEVICE_SPACE, value["bound_"])
    cells = Cells(value["address_"], [1], None, stream)
    return Printer(f"device_reference to {cells.first:#x}", (("value", v) for _, v in cells))


PRINTERS = {
    **dict.fromkeys(
        ("device_vector", "host_vector", "pinned_vector", "universal_vector", "basic_vector"),
        print_vector,
    ),
    **dict.fromkeys(("pitched_matrix", "pitched_volume"), print_grid),
    **dict.fromkeys(("basic_span", "grid_view"), print_view),
    "mirrored_vector": print_mirror,
    "device_scalar": print_scalar,
    "bounded_vector": print_bounded,
    "basic_bounded_soa_vector": print_bounded_columns,
    "basic_soa_vector": print_columns,
    "ragged_vector": print_ragged,
    "basic_bit_vector": print_bits,
    "column_major_matrix": print_column_major,
    "device_reference": print_reference,
}


def label_of(container):
    """Every container is built on a vector's buffer, which has the label."""
    for member in ("owned", "device", "core_", "block_", "cells_", "value_", "places_", "columns_"):
        inner = field(container, member)
        if inner is not None and member != "owned":
            return label_of(inner)
        if inner is not None and int(inner["label_"]["record_"]):
            text = inner["label_"]["record_"]["text"]
            first, length = text["_M_dataplus"]["_M_p"], int(text["_M_string_length"])
            return " " + json.dumps(first.string("utf-8", "replace", length), ensure_ascii=False)
        if inner is not None:
            break
    return ""


def find_printer(value):
    if value.type.strip_typedefs().code == gdb.TYPE_CODE_REF:
        value = value.referenced_value()
    tag = value.type.strip_typedefs().tag or ""
    # A kernel's types have no namespaces, but those of ours name a memory space.
    match = re.match(r"gpucontainers::(?:\w+::)*(\w+)<.*>$", tag) or re.match(
        r"(basic_span|grid_view)<.*memory_space::\w+(, ?\w+)?>$", tag
    )
    if not match or match[1] not in PRINTERS:
        return None
    printer = PRINTERS[match[1]](match[1], value)
    name, space, rest = printer.title.partition(" ")
    printer.title = name + label_of(value) + space + rest
    return printer


find_printer.name = "gpucontainers"
find_printer.enabled = True
gdb.pretty_printers[:] = [
    p for p in gdb.pretty_printers if getattr(p, "name", "") != "gpucontainers"
]
gdb.pretty_printers.append(find_printer)
