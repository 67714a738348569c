find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(htn ${sources})
target_link_libraries(htn PRIVATE htn::client absl::synchronization absl::time
                                  CLI11::CLI11 nlohmann_json::nlohmann_json OpenSSL::Crypto)
set_source_files_properties(main.cc PROPERTIES COMPILE_DEFINITIONS HTN_VERSION="${PROJECT_VERSION}")
