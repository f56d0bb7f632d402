find_package(Boost CONFIG REQUIRED COMPONENTS context)

# What a file needs to be compiled against the stand-in headers, in place of CUDA's.
add_library(digitlab_emulator_headers INTERFACE)
target_compile_definitions(digitlab_emulator_headers INTERFACE DIGITLAB_CUDA_EMULATED=true)
target_compile_options(digitlab_emulator_headers INTERFACE
  "SHELL:-iquote \"${CMAKE_CURRENT_SOURCE_DIR}/include\"" -Wno-unknown-pragmas -fno-strict-aliasing
  # A misaligned access ends the process, as it ends a kernel.
  -fsanitize=alignment -fsanitize-trap=alignment)
target_include_directories(digitlab_emulator_headers INTERFACE include)

# The real kernels and the real back end, on the emulated machine. Link it in place of digitlab_cuda.
digitlab_sources(machine machine)
set_source_files_properties(${DIGITLAB_CUDA_KERNEL_SOURCES} PROPERTIES LANGUAGE CXX)
add_library(digitlab_cuda_emulated OBJECT
  ${machine} ${DIGITLAB_CUDA_KERNEL_SOURCES} ${DIGITLAB_CUDA_RUNTIME_SOURCES})
target_link_libraries(digitlab_cuda_emulated
  PUBLIC digitlab_host PRIVATE digitlab_emulator_headers Boost::context ${CMAKE_DL_LIBS})
# Halves then convert in one instruction.
target_compile_options(digitlab_cuda_emulated PRIVATE -march=x86-64-v3)
set_source_files_properties(machine/cublas.cpp machine/memory.cpp machine/ptx.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=alignment")

digitlab_test(test-emulator digitlab_cuda_emulated digitlab_emulator_headers)
