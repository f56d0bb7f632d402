digitlab_test(test-ink digitlab_cuda_emulated)
target_compile_definitions(test-ink PRIVATE
  SHIPPED_MODEL="${PROJECT_SOURCE_DIR}/models/handwriting.safetensors")
