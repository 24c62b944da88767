# The benchmarks of gradients. The peers run in Python, on the arrays that these programs leave.

set(gradients harris_gradient unsharp_gradient bilateral_grid_gradient deblur deblur_gradient deblur_kernel_gradient)
set(arrays ${CMAKE_CURRENT_BINARY_DIR}/arrays)
add_compile_definitions(BENCH_ARRAYS_DIR="${arrays}")

list(TRANSFORM gradients REPLACE ".+" "${PROJECT_SOURCE_DIR}/bench/\\0/pleat.cpp" OUTPUT_VARIABLE sources)
pleat_add_compiled(bench_gradients_pleat ${sources})
list(FILTER sources INCLUDE REGEX _gradient/)
pleat_add_compiled(bench_gradients_auto ${sources})
target_compile_definitions(bench_gradients_auto PRIVATE BENCH_AUTOMATIC)

pleat_add_benchmark(image_gradients images.cpp)
target_link_libraries(bench_image_gradients PRIVATE
  image bench_gradients_pleat bench_gradients_auto bench_harris_pleat bench_unsharp_pleat bench_bilateral_grid_pleat)
pleat_add_benchmark(wave_gradient wave.cpp)

find_package(Python3 REQUIRED)
set(packages ${PLEAT_DEPS_DIR}/python)
add_custom_command(OUTPUT ${packages}/torch
  COMMAND ${Python3_EXECUTABLE} -m pip install --quiet --upgrade --target ${packages} -r ${CMAKE_CURRENT_SOURCE_DIR}/requirements.txt)
add_custom_target(gradient_peers DEPENDS ${packages}/torch)
set(time_gradient_peers ${CMAKE_COMMAND} -E env PYTHONPATH=${packages}
  ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/peers.py ${arrays} ${results_dir}/gradients PARENT_SCOPE)
