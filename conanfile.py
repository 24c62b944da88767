"""pleat as a Conan package: `conan create .`. It holds what `cmake --install` gives, so it suits every platform."""

from conan import ConanFile
from conan.tools.cmake import CMake, cmake_layout


class Pleat(ConanFile):  # type: ignore[misc]
    name = "pleat"
    version = "0.1.0"
    description = "Array pipelines, compiled by the C++ compiler"
    license = "MIT"
    package_type = "header-library"
    settings = "os", "arch", "compiler", "build_type"
    exports_sources = "CMakeLists.txt", "LICENSE", "cmake/*", "include/*", "src/*"
    generators = "CMakeDeps", "CMakeToolchain"
    default_options = {"boost/*:header_only": True}

    def requirements(self) -> None:
        self.requires("boost/[>=1.74]", transitive_headers=True)
        self.requires("xsimd/[>=14.2 <15]", transitive_headers=True)

    def layout(self) -> None:
        cmake_layout(self)

    def build(self) -> None:
        CMake(self).configure({"PLEAT_USE_CUDA": "OFF", "PLEAT_USE_MPI": "OFF"})

    def package(self) -> None:
        CMake(self).install()

    def package_id(self) -> None:
        self.info.clear()

    def package_info(self) -> None:
        # pleat's own CMake files have its targets' flags, and its functions.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["share/cmake/pleat"]
        self.cpp_info.bindirs = self.cpp_info.libdirs = []
