# Flat batches as plain data, for code that must not depend on Protocol Buffers.
add_library(htn_batch STATIC batch.cc batch_results.cc words.cc)
add_library(htn::batch ALIAS htn_batch)
target_link_libraries(htn_batch PUBLIC htn::planner)
# At -O2, GCC leaves the loops that widen and narrow arrays unvectorised.
set_source_files_properties(words.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

if(NOT HTN_BUILD_SERVICE)
  return()
endif()

add_library(htn_wire STATIC answer_codec.cc batch_codec.cc domain_codec.cc problem_codec.cc
            stream_codec.cc)
add_library(htn::wire ALIAS htn_wire)
target_link_libraries(htn_wire PUBLIC htn::batch htn::proto)
