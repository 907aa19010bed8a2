"""Packages the headers with their own CMake files, which find CCCL and CUDA where they are used."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout


class Gpucontainers(ConanFile):
    name = "gpucontainers"
    description = "GPU containers in the style of Thrust: faster, and safe on streams"
    license = "Apache-2.0"
    package_type = "header-library"
    settings = "os", "arch", "compiler", "build_type"
    exports_sources = "CMakeLists.txt", "LICENSE", "cmake/*", "include/*", "tools/gdb/*.py"
    test_package_folder = "packaging/test_package"

    def set_version(self):
        header = Path(self.recipe_folder, "include/gpucontainers/version.hpp").read_text()
        self.version = ".".join(re.findall(r"^#define \w+ (\d+)$", header, re.MULTILINE))

    def package_id(self):
        self.info.clear()

    def layout(self):
        cmake_layout(self)

    def generate(self):
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["GPUCONTAINERS_DETAIL_ONLY_PACKAGING"] = True
        toolchain.generate()

    def build(self):
        CMake(self).configure()

    def package(self):
        CMake(self).install()

    def package_info(self):
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        self.cpp_info.builddirs = ["share/cmake/gpucontainers"]
        self.cpp_info.set_property("cmake_find_mode", "none")
