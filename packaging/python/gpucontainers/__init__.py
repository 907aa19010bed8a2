"""The C++ headers of gpucontainers, and their CMake package."""

from pathlib import Path


def get_include() -> str:
    """The folder to pass to the compiler's `-I`."""
    return str(Path(__file__).parent / "include")
