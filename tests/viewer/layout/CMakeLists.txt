digitlab_test(test-layout digitlab_viewer)
