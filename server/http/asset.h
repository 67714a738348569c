// A file that the HTTP listener serves to anyone, without a token.
#pragma once

#include <string_view>

namespace htn::server {

struct Asset {
  std::string_view path;          // Such as "/" or "/page.js".
  std::string_view content_type;  // Such as "text/html; charset=utf-8".
  std::string_view body;
};

}  // namespace htn::server
