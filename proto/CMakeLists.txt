# Debian's Protocol Buffers has no CONFIG package.
find_package(Protobuf CONFIG QUIET GLOBAL)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED GLOBAL)
endif()
find_package(gRPC CONFIG REQUIRED GLOBAL)

# htn::proto holds the messages, and htn::grpc the service's stubs.
htn_library(proto htn/v1/batch.proto htn/v1/debug.proto htn/v1/domain.proto htn/v1/plan.proto
            htn/v1/stream.proto)
protobuf_generate(TARGET htn_proto)
target_include_directories(htn_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(htn_proto PUBLIC protobuf::libprotobuf)

# What reflection needs to describe the services. No code refers to it, so a linker would leave it
# out of a static library: link its objects.
add_library(htn_descriptors OBJECT htn/v1/service.proto grpc/health/v1/health.proto)
protobuf_generate(TARGET htn_descriptors)
target_link_libraries(htn_descriptors PUBLIC htn::proto)

htn_library(grpc htn/v1/service.proto)
protobuf_generate(TARGET htn_grpc LANGUAGE grpc GENERATE_EXTENSIONS .grpc.pb.h .grpc.pb.cc
                  PLUGIN "protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>")
target_link_libraries(htn_grpc PUBLIC htn::proto gRPC::grpc++)
add_dependencies(htn_grpc htn_descriptors)  # For service.pb.h.

target_compile_options(htn_proto PRIVATE -w)
target_compile_options(htn_descriptors PRIVATE -w)
target_compile_options(htn_grpc PRIVATE -w)
