# nvcc spends longer on its own headers than on most kernels, so it gets them all as one file.
list(TRANSFORM DIGITLAB_CUDA_KERNEL_SOURCES REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE lines)
list(JOIN lines "" lines)
set(all_kernels "${CMAKE_CURRENT_BINARY_DIR}/all_kernels.cu")
file(CONFIGURE OUTPUT "${all_kernels}" CONTENT "${lines}")

add_library(digitlab_cuda_kernels STATIC "${all_kernels}")
target_link_libraries(digitlab_cuda_kernels PUBLIC CUDA::cudart_static)
# The linter reads the kernels as the emulator compiles them.
set_target_properties(digitlab_cuda_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Compiles the kernels for each generation of GPU. For an H100, a register spill is an error.
add_custom_target(check-architectures)
foreach(architecture 75 80 89 90 120)
  set(target digitlab_cuda_sm${architecture})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${all_kernels}")
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES ${architecture}-real
                        CUDA_CUBIN_COMPILATION ON EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(check-architectures ${target})
endforeach()
target_compile_options(digitlab_cuda_sm90 PRIVATE -Xptxas=--warn-on-spills,--warning-as-error)
