# Unlike the test bodies these run hot, so they are optimised: just enough to compile quickly too.
file(GLOB sources CONFIGURE_DEPENDS ../reference/*.cc generate/*.cc compare/*.cc)
add_library(htn_property STATIC ${sources})
target_link_libraries(htn_property
  PUBLIC htn::planner absl::function_ref absl::inlined_vector
  PRIVATE absl::failure_signal_handler)
target_compile_options(htn_property PRIVATE -O1)

htn_test(property_test . htn_property)
