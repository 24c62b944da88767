"""Stands in for ConanCenter's boost and xsimd, with the headers under the prefix HEADERS_FROM."""

import os

from conan import ConanFile
from conan.tools.files import copy


class Headers(ConanFile):
    package_type = "header-library"
    options = {"header_only": [True, False]}
    default_options = {"header_only": True}

    def package(self) -> None:
        pattern = {"boost": "boost/hana*", "xsimd": "xsimd/*"}[self.name]
        copy(self, pattern, f"{os.environ['HEADERS_FROM']}/include", f"{self.package_folder}/include")

    def package_info(self) -> None:
        self.cpp_info.set_property("cmake_target_name", self.name)
