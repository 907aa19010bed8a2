"""Passes a pitched matrix to the library named on the command line, and back."""

import importlib
import sys

import pitched


def refusal(array):
    try:
        pitched.from_dlpack(array)
    except ValueError as error:
        return str(error)
    return "accepted"


def share_a_matrix(library):
    matrix = pitched.Matrix(3, 5)
    matrix.fill(2)
    array = library.from_dlpack(matrix)
    assert matrix.pitch == 32 and array.tolist() == [[2] * 5] * 3

    array[1, 2] = 7
    block = pitched.from_dlpack(array[1:, 1:3])
    assert block.pitch == 32 and block.values() == [2, 7, 2, 2]
    block.fill(4)
    assert matrix.values()[5:10] == [2, 4, 4, 2, 2]

    # The array alone keeps the cells alive.
    del matrix, block
    assert pitched.bytes_in_use() > 0 and array[2].tolist() == [2, 4, 4, 2, 2]

    assert "holds int64, not float32" in refusal(library.asarray(array, dtype=library.int64))
    assert "has 1 axes, not 2" in refusal(array[0])
    assert "stride 8" in refusal(array.T)


class OlderProducer:
    """Gives only the capsule of DLPack before 1.0."""

    def __init__(self, array):
        self.array = array
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


def take_an_older_capsule(library):
    matrix = pitched.Matrix(2, 2)
    pitched.from_dlpack(OlderProducer(library.from_dlpack(matrix))).fill(3)
    assert matrix.values() == [3] * 4


def follow_queued_work(library):
    """Each side reads while the other's stream is still busy with the cells."""
    matrix = pitched.Matrix(8192, 8191)
    for value in range(201):
        matrix.fill(value)
    array = library.from_dlpack(matrix)
    assert float(array[-1, -1]) == 200
    for _ in range(200):
        array += 1
    assert pitched.from_dlpack(array[-1:, -1:]).values() == [400]
    assert "in CPU memory" in refusal(importlib.import_module("numpy").ones((2, 2), "float32"))


def main():
    try:
        pitched.bytes_in_use()
        library = importlib.import_module(sys.argv[1])
    except (RuntimeError, ImportError) as error:
        print(f"skipped: needs {sys.argv[1]}: {error}")
        sys.exit(77)
    share_a_matrix(library)
    take_an_older_capsule(library)
    if pitched.on_gpu:
        follow_queued_work(library)
    assert pitched.bytes_in_use() == 0
    print(f"{library.__name__} {library.__version__}: shared both ways")


main()
