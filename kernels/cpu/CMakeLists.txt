add_library(jetpinn_cpu_kernels INTERFACE)

# The same source, in its own namespace for each instruction set. The backend picks at run time.
function(jetpinn_instruction_set name)
  add_library(jetpinn_${name} STATIC kernels.cpp)
  target_link_libraries(jetpinn_${name} PRIVATE jetpinn_headers)
  target_compile_definitions(jetpinn_${name} PRIVATE JETPINN_ISA=${name})
  target_compile_options(jetpinn_${name} PRIVATE -O2 -ffp-contract=fast -fno-math-errno ${ARGN}
    # GCC otherwise keeps a series of vectors in memory, not in registers.
    $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=4096>)
  target_link_libraries(jetpinn_cpu_kernels INTERFACE jetpinn_${name})
endfunction()

jetpinn_instruction_set(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  jetpinn_instruction_set(avx2 -mavx2 -mfma)
  jetpinn_instruction_set(avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
endif()
