# Writes OUTPUT, the definition of `DebuggerAssets`, from the list FILES.
set(type.css text/css)
set(type.html text/html)
set(type.js text/javascript)

set(entries "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  cmake_path(GET file EXTENSION LAST_ONLY extension)
  if(name STREQUAL "index.html")
    set(name "")
  endif()
  file(READ ${file} body)
  string(APPEND entries
         "{\"/${name}\", \"${type${extension}}; charset=utf-8\", R\"htn_asset(${body})htn_asset\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"server/debugger/assets.h\"

std::span<const htn::server::Asset> htn::server::DebuggerAssets() {
  static constexpr Asset kAssets[] = {
${entries}};
  return kAssets;
}
")
