digitlab_test(test-dataset PkgConfig::archives)
