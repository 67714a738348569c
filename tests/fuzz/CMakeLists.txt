# Each target is an ordinary test that replays its seeds and its past findings. scripts/fuzz builds
# the same sources with libFuzzer.
option(HTN_FUZZ "Link the fuzz targets with libFuzzer" OFF)

add_library(htn_fuzz STATIC examples.cc exercise.cc)
target_link_libraries(htn_fuzz PUBLIC htn::batch)
foreach(main libfuzzer replay)
  add_library(htn_fuzz_${main} OBJECT ${main}.cc)
  target_link_libraries(htn_fuzz_${main} PUBLIC htn_fuzz)
endforeach()

if(HTN_FUZZ)
  # RapidJSON 1.1 adds to a null pointer when it asks whether an empty stack has room.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/planner/document/json_reader.cc
    TARGET_DIRECTORY htn_planner_document PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()

file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_target.cc)
list(TRANSFORM targets REPLACE "_target.cc" "")
foreach(name IN LISTS targets)
  file(GLOB sources CONFIGURE_DEPENDS ${name}_*.cc)
  add_executable(fuzz-${name} ${sources})
  set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(HTN_FUZZ)
    target_link_libraries(fuzz-${name} PRIVATE htn_fuzz_libfuzzer -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz-${name} PRIVATE htn_fuzz_replay)
    target_compile_options(fuzz-${name} PRIVATE -O0)
    file(GLOB findings CONFIGURE_DEPENDS findings/${name}/*)
    add_test(NAME fuzz_${name} COMMAND fuzz-${name} ${findings}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()

target_link_libraries(fuzz-save PRIVATE htn::runner)
target_link_libraries(fuzz-requests PRIVATE htn::wire absl::any_invocable)
if(HTN_FUZZ)
  # The server's libraries would bring gRPC and the databases with them.
  set(server ${PROJECT_SOURCE_DIR}/server)
  file(GLOB jobs CONFIGURE_DEPENDS ${server}/scheduling/*.cc)
  target_sources(fuzz-requests PRIVATE ${jobs} ${server}/handlers/answer_size.cc
                 ${server}/handlers/request_memory.cc ${server}/http/json_reader.cc)
  target_sources(fuzz-http PRIVATE ${server}/http/protocol.cc ${server}/scheduling/memory_account.cc)
  target_link_libraries(fuzz-http PRIVATE htn_boost absl::time)
else()
  target_link_libraries(fuzz-http PRIVATE htn::server)
  target_link_libraries(fuzz-requests PRIVATE htn::server)
endif()
