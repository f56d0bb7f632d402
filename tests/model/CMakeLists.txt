digitlab_test(test-model)
target_compile_definitions(test-model PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
