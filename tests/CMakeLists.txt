find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# One program from every .cpp file of the calling folder, linked with the given libraries.
function(digitlab_test name)
  digitlab_sources(sources .)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE digitlab_host GTest::gmock GTest::gtest_main ${ARGN})
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS "*/CMakeLists.txt")
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
