digitlab_test(test-runs digitlab_cuda_emulated)
