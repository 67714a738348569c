# Compiles the debugger's page into the server, with dagre to lay its graphs out.
find_file(HTN_DAGRE dagre.min.js PATHS /usr/local/share/dagre /usr/share/nodejs/dagre/dist
          NO_CMAKE_FIND_ROOT_PATH REQUIRED
          DOC "dagre.min.js of dagre 0.8, as from scripts/install-packages @dagre")

file(GLOB assets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/web/*.css
     ${CMAKE_CURRENT_LIST_DIR}/web/*.html ${CMAKE_CURRENT_LIST_DIR}/web/*.js)
add_custom_command(OUTPUT debugger_assets.cc
  COMMAND ${CMAKE_COMMAND} "-DFILES=${assets};${HTN_DAGRE}" -DOUTPUT=debugger_assets.cc
          -P ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  DEPENDS ${assets} ${HTN_DAGRE} ${CMAKE_CURRENT_LIST_DIR}/embed.cmake
  VERBATIM)
target_sources(htn_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/debugger_assets.cc)
