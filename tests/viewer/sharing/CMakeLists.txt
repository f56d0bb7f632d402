# FindOpenGL would also demand libOpenGL, which glad makes needless.
find_library(DIGITLAB_EGL_LIBRARY EGL REQUIRED)
digitlab_backend_test(test-sharing digitlab_viewer "${DIGITLAB_EGL_LIBRARY}")
