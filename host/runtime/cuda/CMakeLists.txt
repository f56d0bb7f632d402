# A program links digitlab_host and one CUDA back end: this one, or the tests' emulated one.
add_library(digitlab_cuda OBJECT absent.cpp)
target_link_libraries(digitlab_cuda PUBLIC digitlab_host)
