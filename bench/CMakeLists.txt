add_executable(bench-live live.cc)
target_link_libraries(bench-live PRIVATE htn::client absl::synchronization)
