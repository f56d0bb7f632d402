digitlab_test(test-bench digitlab_cuda)
