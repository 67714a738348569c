// A private htnd, for the examples and the tests. A real game connects to one that is deployed.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace htn::examples {

class HtndProcess {
 public:
  // Returns once the server is ready. Port 0 takes a free one. The server is killed when this
  // object goes, or when the calling thread ends, even by a crash.
  static absl::StatusOr<std::unique_ptr<HtndProcess>> Start(
      const std::filesystem::path& program, const std::string& listen = "127.0.0.1:0");

  // Starts the htnd that is in the same folder as this program.
  static absl::StatusOr<std::unique_ptr<HtndProcess>> StartSibling();

  HtndProcess(const HtndProcess&) = delete;
  HtndProcess& operator=(const HtndProcess&) = delete;
  ~HtndProcess();

  const std::string& address() const { return address_; }
  pid_t id() const { return id_; }

 private:
  explicit HtndProcess(pid_t id) : id_(id) {}

  pid_t id_;
  std::string address_;
};

}  // namespace htn::examples
