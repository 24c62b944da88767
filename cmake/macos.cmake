# A toolchain file: zig's clang and libc++, for macOS on Arm. Nothing here can run what it builds.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_CXX_COMPILER zig c++ -target aarch64-macos -fno-sanitize=undefined)  # zig has that on unless it optimises.
set(CMAKE_INSTALL_NAME_TOOL false)
set(CMAKE_CXX_ARCHIVE_CREATE "zig ar qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
