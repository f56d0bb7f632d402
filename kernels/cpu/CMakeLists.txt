find_package(dnnl 3.4 CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

digitlab_sources(sources . direct)
add_library(digitlab_cpu_kernels STATIC ${sources})
target_link_libraries(digitlab_cpu_kernels PUBLIC DNNL::dnnl OpenMP::OpenMP_CXX)
# Without the last two, square roots and selections stay scalar. Neither changes a result.
target_compile_options(digitlab_cpu_kernels PRIVATE -O3 -ffp-contract=fast -fno-math-errno -fno-trapping-math)
