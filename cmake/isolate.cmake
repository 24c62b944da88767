# A script that joins `objects`, built for a newer processor, into an `output` whose code only pleat::dispatch can reach.
#
# A linker keeps one copy of each inline function, the standard library's too. If that were this build's, an older
# processor would run it. So every function and constant is made local. Variables stay shared, the pool among them.

cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND_ERROR_IS_FATAL ANY
                COMMAND ${compiler} ${linker} -r -nostdlib -Wl,--force-group-allocation ${objects} -o ${output}.whole)
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${nm} --defined-only --format=sysv ${output}.whole
                OUTPUT_VARIABLE symbols)

if(symbols MATCHES "\n_GLOBAL__sub_I_")
  message(FATAL_ERROR "pleat: a file of ${library} initialises a global variable as the program starts, which would run "
    "its newest instructions on every processor. Make the variable constexpr, or move it into an inline function or to "
    "another library. <iostream> may have such a variable.")
endif()

# Each build would have its own copy of a local variable, and miss what the others write. Guards start with _ZG.
string(REGEX MATCHALL "\n_Z[^G][^\n]*\\| +[bd] +\\|[^\n]*" locals "${symbols}")
list(FILTER locals EXCLUDE REGEX "\\|\\.data\\.rel\\.ro|^\n_ZZ?NK?5pleat")
if(locals)
  string(REGEX MATCH "_Z[^ |]*" name "${locals}")
  message(FATAL_ERROR "pleat: a file of ${library} has a static variable, ${name}, of which each processor's build would "
    "have its own copy. Declare it `inline` instead, or put it in an inline function, outside any unnamed namespace.")
endif()

string(REGEX MATCHALL "\n(_ZN5pleat6detail14dispatch_entry|[^\n]*\\|\\.[tl]?(bss|data))[^\n]*" shared "${symbols}")
list(FILTER shared EXCLUDE REGEX "\\|\\.data\\.rel\\.ro")
if(NOT shared MATCHES "dispatch_entry")
  message(FATAL_ERROR "pleat: no file of ${library} calls pleat::dispatch, so only its SSE4.2 build would ever run.")
endif()
list(TRANSFORM shared REPLACE " *\\|.*" "")
file(WRITE ${output}.shared ${shared} "\n")

execute_process(COMMAND_ERROR_IS_FATAL ANY
                COMMAND ${objcopy} --keep-global-symbols=${output}.shared --weaken ${output}.whole ${output})
