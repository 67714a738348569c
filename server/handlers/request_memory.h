// What a request will take once it is parsed and decoded, judged from its bytes beforehand. The two
// can differ a hundredfold, since an item of two bytes becomes an object of its own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "server/scheduling/memory_account.h"

namespace google::protobuf {
class Descriptor;
namespace io {
class ZeroCopyInputStream;
}  // namespace io
}  // namespace google::protobuf

namespace htn::server {

// INVALID_ARGUMENT, for bytes that are no message of `type`.
absl::Status Malformed(const google::protobuf::Descriptor& type);

// `bytes` gives the `size` bytes of a message of `type`; a small one is not read. Hold the charge
// until the message is freed. Bytes that cannot be read to their end are `Malformed`.
absl::StatusOr<MemoryCharge> ChargeRequest(MemoryAccount& account,
                                           const google::protobuf::Descriptor& type,
                                           std::size_t size,
                                           google::protobuf::io::ZeroCopyInputStream& bytes);

// Whether a request of `size` bytes may take longer than a slice to weigh, or one with that charge
// to parse and decode. Such work does not belong on a transport's thread.
inline bool IsSlowToWeigh(std::size_t size) { return size > (512 << 10); }
inline bool IsSlowToParse(const MemoryCharge& charge) { return charge.bytes() > (2 << 20); }

}  // namespace htn::server
