digitlab_sources(sources .)
add_library(digitlab_reference STATIC ${sources})
target_link_libraries(digitlab_reference PUBLIC digitlab_host GTest::gtest)

add_subdirectory(checks)
