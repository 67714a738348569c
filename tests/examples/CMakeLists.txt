find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
add_test(NAME examples_test
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/examples_test.py $<TARGET_FILE_DIR:htn>)
