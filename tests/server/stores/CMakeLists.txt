add_executable(replica-load replica_load.cc)
target_link_libraries(replica-load PRIVATE htn::client)

htn_python_tests(stores)
