add_executable(example-sdk ${PROJECT_SOURCE_DIR}/examples/sdk/guards.cc)
target_link_libraries(example-sdk PRIVATE htn::client)
add_executable(example-runner ${PROJECT_SOURCE_DIR}/examples/sdk/runner.cc)
target_link_libraries(example-runner PRIVATE htn::client)

htn_python_tests(e2e)
