# The runner with the embedded planner, which needs no gRPC.
file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     domain_files.cc runner/*.cc)
list(REMOVE_ITEM embedded runner/remote.cc)
htn_library(runner ${embedded})
target_link_libraries(htn_runner PUBLIC htn::planner htn::batch absl::inlined_vector)

if(HTN_BUILD_CLIENT)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc runner/*.cc)
  list(REMOVE_ITEM sources ${embedded})
  htn_library(client ${sources})
  target_link_libraries(htn_client PUBLIC htn::runner PRIVATE htn::grpc htn::wire)
endif()
if(HTN_BUILD_SERVICE)
  add_subdirectory(cli)
endif()
