# A program links digitlab_host and one CUDA back end: this one, or the tests' emulated one.
if(NOT DIGITLAB_CUDA)
  add_library(digitlab_cuda OBJECT absent.cpp)
  target_link_libraries(digitlab_cuda PUBLIC digitlab_host)
  return()
endif()

add_library(digitlab_cuda OBJECT ${DIGITLAB_CUDA_RUNTIME_SOURCES})
target_compile_definitions(digitlab_cuda PRIVATE DIGITLAB_CUDA_EMULATED=false)
target_link_libraries(digitlab_cuda PUBLIC digitlab_host digitlab_cuda_kernels ${CMAKE_DL_LIBS})
# The linter reads these files as the emulator compiles them.
set_target_properties(digitlab_cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
