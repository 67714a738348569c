add_executable(example-sdk ${PROJECT_SOURCE_DIR}/examples/sdk/guards.cc)
target_link_libraries(example-sdk PRIVATE htn::client)
add_executable(example-runner ${PROJECT_SOURCE_DIR}/examples/sdk/runner.cc)
target_link_libraries(example-runner PRIVATE htn::client)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM module)
  add_test(NAME e2e_${module} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(e2e_${module} PROPERTIES
    ENVIRONMENT "HTN_BIN=$<TARGET_FILE_DIR:htn>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
endforeach()
