// Gives any bytes the checksum of a token, so that a reader's other checks are reached.
#pragma once

#include <string>
#include <string_view>

#include "planner/live/token_bytes.h"

namespace htn {

inline std::string Sealed(std::string_view body) {
  std::string checksum;
  TokenWriter(checksum).Number(Checksum(body));
  std::string token(body);
  for (const char byte : checksum) {
    token += byte;
    if ((byte & 0x80) == 0) break;  // The number's last byte; the rest is spare room.
  }
  return token;
}

inline std::string Unsealed(const std::string& token) {
  std::string body = token;
  while (Sealed(body) != token) body.pop_back();
  return body;
}

}  // namespace htn
