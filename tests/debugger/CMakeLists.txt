htn_python_tests(debugger)
