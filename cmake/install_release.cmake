# A script that fetches the release at `url` into the working directory and installs it in `prefix`.
# Installing, unlike add_subdirectory, works for libjpeg-turbo, and leaves find_package the one way to every target.

cmake_minimum_required(VERSION 3.25)
include(FetchContent)
FetchContent_Populate(release URL ${url} SOURCE_DIR source)

execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
  ${CMAKE_COMMAND} -S source -B build -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF -DCMAKE_CXX_COMPILER=${compiler}
                   -DCMAKE_INSTALL_PREFIX=${prefix} -DCMAKE_INSTALL_LIBDIR=lib ${options})
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_COMMAND} --build build --target install --parallel 2)
