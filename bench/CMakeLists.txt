# NAME.cc becomes the program bench-NAME.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench-${name} ${source})
  target_link_libraries(bench-${name} PRIVATE htn::client absl::synchronization)
endforeach()
target_link_libraries(bench-fixed PRIVATE htn::grpc)

file(GLOB sources CONFIGURE_DEPENDS probe/*.cc)
add_executable(bench-probe ${sources})
target_link_libraries(bench-probe PRIVATE htn::client htn::server_core absl::synchronization)

file(GLOB sources CONFIGURE_DEPENDS match/*.cc)
add_executable(bench-match ${sources})
target_link_libraries(bench-match PRIVATE htn::client htn_boost absl::flags_parse)
