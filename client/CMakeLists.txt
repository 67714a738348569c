add_library(htn_client STATIC batch.cc client.cc domain_files.cc exchanges.cc
                              problem_builder.cc)
add_library(htn::client ALIAS htn_client)
target_link_libraries(htn_client PUBLIC htn::planner htn::batch PRIVATE htn::grpc htn::wire)

add_subdirectory(cli)
