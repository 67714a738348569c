find_package(GTest CONFIG REQUIRED)
# Debian's Python packages are installed for the system's interpreter alone.
set(Python3_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The tests' interpreter")
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# htn_test(NAME FOLDER [LIBRARY...]): one test program from every source file in FOLDER.
function(htn_test name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE htn::planner GTest::gmock_main ${ARGN})
  target_compile_options(${name} PRIVATE -O0)  # Test bodies take long to optimise, and gain nothing.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# htn_python_tests(PREFIX): a test for each test_*.py in this folder, which may use e2e/harness.py.
function(htn_python_tests prefix)
  set(modules ${PROJECT_SOURCE_DIR}/bench:${PROJECT_SOURCE_DIR}/tests/e2e)
  file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM module)
    add_test(NAME ${prefix}_${module} COMMAND Python3::Interpreter -B -m unittest ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${prefix}_${module} PROPERTIES
      ENVIRONMENT "HTN_BIN=$<TARGET_FILE_DIR:htn>;PYTHONPATH=${modules}")
  endforeach()
endfunction()

htn_test(explain_test planner/explain)
htn_test(language_test planner/language)
htn_test(runner_test client/runner htn::runner)
htn_test(search_test planner/search)
add_test(NAME schema_test COMMAND Python3::Interpreter tests/planner/language/schema_test.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_subdirectory(property)
add_subdirectory(twin)
htn_test(live_test planner/live htn_property)

if(HTN_BUILD_SERVICE)
  htn_test(wire_test wire htn::wire)
  htn_test(server_core_test server/core htn::server_core)
  htn_test(server_test server/service htn::server htn::grpc)
  add_test(NAME htnd_test COMMAND tests/server/htnd_test.sh $<TARGET_FILE:htnd>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  find_package(OpenSSL REQUIRED)
  htn_test(client_test client htn::client htn::htnd_process OpenSSL::Crypto)
  target_compile_definitions(client_test PRIVATE HTND_PATH="$<TARGET_FILE:htnd>")
  add_dependencies(client_test htnd)

  # Every other folder that has a CMakeLists.txt, at any depth.
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CMakeLists.txt)
  list(REMOVE_ITEM lists CMakeLists.txt property/CMakeLists.txt twin/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endif()
