digitlab_test(test-insight digitlab_cuda)
