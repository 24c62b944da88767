# pleat::native, for programs that run on the machine that builds them: its instruction set, and the sizes of its caches.

if(TARGET pleat::native)
  return()
endif()

add_library(pleat::native INTERFACE IMPORTED GLOBAL)
target_link_libraries(pleat::native INTERFACE pleat::pleat)
target_compile_options(pleat::native INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-march=native> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-march=native>)

# Linux gives the cache that one core reaches, as in 32768K. sysconf adds up all those of an AMD processor.
function(pleat_define_cache_size macro index)
  set(size_file /sys/devices/system/cpu/cpu0/cache/index${index}/size)
  if(EXISTS ${size_file})
    file(STRINGS ${size_file} size)
    string(REPLACE K "* 1024" product ${size})
    math(EXPR bytes ${product})
    target_compile_definitions(pleat::native INTERFACE ${macro}=${bytes})
  endif()
endfunction()

pleat_define_cache_size(PLEAT_CACHE_BYTES 2)
pleat_define_cache_size(PLEAT_LAST_CACHE_BYTES 3)
