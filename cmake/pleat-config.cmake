# What find_package(pleat) loads from an installed copy.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(xsimd 14)
list(PREPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_dependency(Hana)
list(POP_FRONT CMAKE_MODULE_PATH)

include(${CMAKE_CURRENT_LIST_DIR}/pleat-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/dispatch.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/library.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/native.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/python.cmake)

pleat_add_libraries(${CMAKE_CURRENT_LIST_DIR}/src "$<TARGET_PROPERTY:pleat::pleat,INTERFACE_INCLUDE_DIRECTORIES>")
set_property(TARGET pleat::pleat APPEND PROPERTY INTERFACE_LINK_LIBRARIES pleat_library)
set_property(TARGET pleat::reports APPEND PROPERTY INTERFACE_LINK_LIBRARIES pleat_report_library)

include(${CMAKE_CURRENT_LIST_DIR}/mpi.cmake)
if(mpi IN_LIST pleat_FIND_COMPONENTS AND NOT TARGET pleat::mpi)
  set(pleat_FOUND FALSE)
  set(pleat_NOT_FOUND_MESSAGE "pleat::mpi needs MPI, which FindMPI did not find")
endif()
