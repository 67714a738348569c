// What the server and its clients must agree on before they exchange a message.
#pragma once

namespace htn::wire {

inline constexpr const char* kDefaultAddress = "127.0.0.1:7420";

// In both directions. gRPC's own limit of 4 MiB is too small for large batches and their replies.
inline constexpr int kMaxMessageBytes = 64 << 20;

}  // namespace htn::wire
