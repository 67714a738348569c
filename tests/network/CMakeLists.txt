htn_python_tests(network)
