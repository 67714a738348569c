# Plain data, such as flat batches, for code that must not depend on Protocol Buffers.
file(GLOB plain CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     batch.cc batch_results.cc domain_files.cc packer.cc words.cc)
htn_library(batch ${plain})
target_link_libraries(htn_batch PUBLIC htn::planner)
# At -O2, GCC leaves the loops that widen and narrow arrays unvectorised.
set_source_files_properties(words.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

if(HTN_BUILD_CLIENT)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
  list(REMOVE_ITEM sources ${plain})
  htn_library(wire ${sources})
  target_link_libraries(htn_wire PUBLIC htn::batch htn::proto)
endif()
