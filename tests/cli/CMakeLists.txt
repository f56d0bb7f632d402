# The same program, with its CUDA back end on the emulator.
add_executable(digitlab-emulated)
target_link_libraries(digitlab-emulated PRIVATE digitlab_commands digitlab_cuda_emulated)
