digitlab_test(test-studio digitlab_cuda)

# The code that threads share, once more under ThreadSanitizer. The rest of the program is linked as
# it is, which saves a second build. The tests use one OpenMP thread: the sanitizer misreads libgomp.
set(shared studio/core_turn studio/live_run studio/run_recorder studio/timeline train/run train/trainer)
list(TRANSFORM shared REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/host/\\1.cpp")
add_executable(test-studio-threads live_run_test.cpp ${shared})
target_compile_options(test-studio-threads PRIVATE -fsanitize=thread -O0)
target_link_options(test-studio-threads PRIVATE -fsanitize=thread)
target_link_libraries(test-studio-threads PRIVATE digitlab_host digitlab_cuda GTest::gmock GTest::gtest_main)
set_target_properties(test-studio-threads PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
add_test(NAME test-studio-threads COMMAND test-studio-threads)
set_tests_properties(test-studio-threads PROPERTIES ENVIRONMENT OMP_NUM_THREADS=1)
