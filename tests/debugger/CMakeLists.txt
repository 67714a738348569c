# Debian's grpcio is installed for the system's interpreter alone.
foreach(module test_calls test_page)
  add_test(NAME debugger_${module} COMMAND /usr/bin/python3 -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(debugger_${module} PROPERTIES ENVIRONMENT
    "HTN_BIN=$<TARGET_FILE_DIR:htn>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench:${PROJECT_SOURCE_DIR}/tests/e2e")
endforeach()
