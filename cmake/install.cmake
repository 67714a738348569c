# What `cmake --install` gives. The targets that need gRPC are exported apart, so that a game can
# find the planner without it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/htn)
set(data_dir ${CMAKE_INSTALL_DATADIR}/htn)

function(htn_install_libraries component)
  install(TARGETS ${ARGN} EXPORT htn-${component} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT htn-${component} NAMESPACE htn:: DESTINATION ${config_dir})
endfunction()

htn_install_libraries(planner htn_planner htn_batch htn_runner)
install(DIRECTORY include/htn TYPE INCLUDE)
install(DIRECTORY schema DESTINATION ${data_dir})
install(DIRECTORY examples/domains DESTINATION ${data_dir}/examples)
install(DIRECTORY proto/htn DESTINATION ${data_dir}/proto)

if(HTN_BUILD_CLIENT)
  htn_install_libraries(client htn_client htn_wire htn_grpc htn_proto)
endif()
if(HTN_BUILD_SERVICE)
  install(TARGETS htnd htn)
endif()

configure_file(cmake/htn-config.cmake.in htn-config.cmake @ONLY)
write_basic_package_version_file(htn-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/htn-config.cmake ${PROJECT_BINARY_DIR}/htn-config-version.cmake
        DESTINATION ${config_dir})
