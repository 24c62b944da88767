# The extension that calls modules' libraries, as pleat::python_runtime, and the rest of the Python package.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

# Sets `result` to the folder of a package of Python's, without importing it.
function(pleat_find_python_package result package)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(*u.find_spec('${package}').submodule_search_locations)"
    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "pleat needs ${package} to build for Python: ${Python_EXECUTABLE} -m pip install ${package}")
  endif()
  set(${result} ${folder} PARENT_SCOPE)
endfunction()

pleat_find_python_package(nanobind_ROOT nanobind)
pleat_find_python_package(jaxlib_folder jaxlib)
find_package(nanobind 3 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(python_runtime NOMINSIZE LTO NB_SUPPRESS_WARNINGS NB_DOMAIN pleat ${sources})
add_library(pleat::python_runtime ALIAS python_runtime)
target_include_directories(python_runtime PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(python_runtime SYSTEM PRIVATE ${jaxlib_folder}/include)
target_link_libraries(python_runtime PRIVATE Hana::Hana xsimd Python::NumPy)
target_compile_features(python_runtime PRIVATE cxx_std_20)

# A module copies the whole of the extension's folder.
set(runtime ${CMAKE_CURRENT_BINARY_DIR}/_runtime)
set_target_properties(python_runtime PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY $<1:${runtime}>)
file(GLOB files CONFIGURE_DEPENDS pleat/_runtime/*.py pleat/_runtime/*.pyi licenses/* ${PROJECT_SOURCE_DIR}/LICENSE)
file(MAKE_DIRECTORY ${runtime})
foreach(file IN LISTS files)
  configure_file(${file} ${runtime}/ COPYONLY)
endforeach()

# The wheel brings all that a definition includes. Its prefix is the package's own folder.
if(SKBUILD_PROJECT_NAME STREQUAL pleat)
  install(TARGETS python_runtime EXPORT pleat-targets LIBRARY DESTINATION _runtime)
  install(FILES ${files} DESTINATION _runtime)
  install(DIRECTORY ${Hana_INCLUDE_DIR}/boost/hana DESTINATION include/boost)
  install(FILES ${Hana_INCLUDE_DIR}/boost/hana.hpp DESTINATION include/boost)
  install(DIRECTORY ${xsimd_INCLUDE_DIRS}/xsimd DESTINATION include)
  install(DIRECTORY ${xsimd_DIR}/ DESTINATION share/cmake/xsimd)
endif()
