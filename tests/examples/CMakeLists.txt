add_test(NAME examples_test
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/examples_test.py $<TARGET_FILE_DIR:htn>)
