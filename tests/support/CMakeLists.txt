digitlab_test(test-support)
