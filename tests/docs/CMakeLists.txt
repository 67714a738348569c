add_test(NAME docs_test
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.py $<TARGET_FILE_DIR:htn>
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
