# A script that passes if nvcc has merged the loads of a cell's points, as GPU code counts on it to, and knows that they
# are read-only. Each of the blur's threads makes 8 x 4 points from 6 rows, each one piece of 16 bytes and one of 4.

execute_process(COMMAND ${compile} ${CMAKE_CURRENT_LIST_DIR}/blur.cu -o blur.ptx COMMAND_ERROR_IS_FATAL ANY)
file(READ blur.ptx code)
string(REGEX MATCH "entry [^\n]*blur.*" kernel "${code}")
string(FIND "${kernel}" "\n}" end)
string(SUBSTRING "${kernel}" 0 ${end} kernel)

function(expect wanted instruction)
  string(REGEX MATCHALL ${instruction} found "${kernel}")
  list(LENGTH found count)
  if(NOT count EQUAL wanted)
    message(SEND_ERROR "The blur's kernel has ${count} of ${instruction}, not ${wanted}")
  endif()
endfunction()

expect(6 ld.global.nc.v4.[ub]32)
expect(6 ld.global.nc.v)
expect(6 ld.global.nc.[ub]32)
expect(8 st.global.v4.[ub]32)  # Four in the version for aligned inputs, and four in the other.
