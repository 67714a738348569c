add_test(NAME docs_test
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.py $<TARGET_FILE_DIR:htn>
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(docs_test PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
