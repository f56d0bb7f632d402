digitlab_test(test-insight)
