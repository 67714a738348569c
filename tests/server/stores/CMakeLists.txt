add_executable(replica-load replica_load.cc)
target_link_libraries(replica-load PRIVATE htn::client)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM module)
  add_test(NAME stores_${module} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(stores_${module} PROPERTIES ENVIRONMENT
    "HTN_BIN=$<TARGET_FILE_DIR:htn>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench:${PROJECT_SOURCE_DIR}/tests/e2e")
endforeach()
