// A benchmark that meets a failure has no figure to give, so it ends.
#pragma once

#include <cstdlib>
#include <iostream>
#include <utility>

#include "absl/status/statusor.h"

namespace htn::bench {

inline void Check(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status.message() << '\n';
  std::_Exit(1);
}

template <typename T>
T Checked(absl::StatusOr<T> result) {
  Check(result.status());
  return *std::move(result);
}

}  // namespace htn::bench
