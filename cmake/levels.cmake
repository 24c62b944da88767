# The instruction sets among which a program or a Python module picks as it runs. include/pleat/cpu/levels.hpp picks.

# Sets `result` to their names, oldest first. Processors other than x86-64 have only "plain".
function(pleat_levels result)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    set(${result} sse4_2 avx2 avx512 PARENT_SCOPE)
  else()
    set(${result} plain PARENT_SCOPE)
  endif()
endfunction()

# Only the features that xsimd asks the processor about, and AVX-512VL, which always comes with AVX-512BW.
function(pleat_level_options result level)
  set(plain "")
  set(sse4_2 -march=x86-64-v2 -mno-avx)
  set(avx2 -march=x86-64-v2 -mavx2 -mfma -mno-avx512f)
  set(avx512 -march=x86-64-v2 -mavx2 -mfma -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
  if(NOT DEFINED ${level})
    message(FATAL_ERROR "pleat: there is no instruction set '${level}'; give sse4_2, avx2, avx512 or plain")
  endif()
  set(${result} ${${level}} PARENT_SCOPE)
endfunction()
