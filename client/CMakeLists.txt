# The runner with the embedded planner, which needs no gRPC.
add_library(htn_runner STATIC
  domain_files.cc lookup.cc runner/agent_plan.cc runner/dialogue_in.cc runner/dialogue_out.cc
  runner/embedded.cc runner/evaluator.cc runner/runner.cc runner/stepper.cc runner/store.cc
  runner/symbols.cc runner/vocabulary.cc runner/vocabulary_text.cc)
add_library(htn::runner ALIAS htn_runner)
target_link_libraries(htn_runner PUBLIC htn::planner htn::batch absl::inlined_vector)

if(HTN_BUILD_SERVICE)
  add_library(htn_client STATIC batch.cc client.cc exchanges.cc problem_builder.cc runner/remote.cc)
  add_library(htn::client ALIAS htn_client)
  target_link_libraries(htn_client PUBLIC htn::runner PRIVATE htn::grpc htn::wire)
  add_subdirectory(cli)
endif()
