# pleat_add_python_module(<name> <source>... [LEVELS <level>...]) builds the Python package <name>, in the current
# binary folder. See docs/python.md.

include(${CMAKE_CURRENT_LIST_DIR}/levels.cmake)

# A library of pipelines for one instruction set. Each is loaded apart, so none can run another's code.
function(pleat_add_library_for_python target level)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX .bin CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
  target_link_libraries(${target} PRIVATE pleat::cuda)

  # A build with no type would otherwise not be optimised.
  pleat_level_options(options ${level})
  list(APPEND options $<$<NOT:$<CONFIG:Debug>>:-O2>)
  list(JOIN options "$<COMMA>" for_nvcc)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${for_nvcc}>")
endfunction()

function(pleat_add_python_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LEVELS)
  if(NOT TARGET pleat::python_runtime)
    message(FATAL_ERROR "pleat: this copy is not built for Python. Use the one that pip installs, or set PLEAT_BUILD_PYTHON.")
  endif()
  if(NOT arg_LEVELS)
    pleat_levels(arg_LEVELS)
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_target(${name}_package ALL VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy_directory $<TARGET_FILE_DIR:pleat::python_runtime> ${folder}/_runtime)
  add_dependencies(${name}_package pleat::python_runtime)
  file(GLOB built ${folder}/_libraries/*.bin)
  list(JOIN arg_LEVELS "|" wanted)
  list(FILTER built EXCLUDE REGEX "/(${wanted})\\.bin$")
  file(REMOVE ${built} ${folder}/__init__.pyi)  # A level that is no longer built could still be imported.
  add_library(${name} INTERFACE)  # For the user's settings.
  foreach(level IN LISTS arg_LEVELS)
    pleat_add_library_for_python(${name}_${level} ${level} ${arg_UNPARSED_ARGUMENTS})
    set_target_properties(${name}_${level} PROPERTIES OUTPUT_NAME ${level} LIBRARY_OUTPUT_DIRECTORY $<1:${folder}/_libraries>)
    target_link_libraries(${name}_${level} PRIVATE ${name})
    add_dependencies(${name}_package ${name}_${level})
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/__init__.py CONTENT "from ._runtime.package import import_functions as _import\n\n_import(__name__)\n")

  if(NOT CMAKE_CROSSCOMPILING)
    find_package(Python REQUIRED COMPONENTS Interpreter)
    add_custom_command(TARGET ${name}_package POST_BUILD VERBATIM
      COMMAND ${Python_EXECUTABLE} -B -c "from ${name}._runtime.package import write_stub; write_stub()")
  endif()
  if(SKBUILD)
    install(DIRECTORY ${folder} DESTINATION . USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
  endif()
endfunction()
