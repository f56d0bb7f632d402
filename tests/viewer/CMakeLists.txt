if(NOT DIGITLAB_VIEWER)
  return()
endif()

# The same program, with its CUDA back end on the emulator.
add_executable(digitlab-viewer-emulated)
target_link_libraries(digitlab-viewer-emulated PRIVATE digitlab_viewer_main digitlab_cuda_emulated)

add_subdirectory(layout)
add_subdirectory(sharing)
