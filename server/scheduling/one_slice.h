// Work that cannot be cut into slices, moved off the calling thread.
#pragma once

#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "server/scheduling/executor.h"

namespace htn::server {

// A job that calls `work(status)` once: on one of its executor's threads with OK, or with the
// reason why the executor will not run it.
template <typename Work>
std::unique_ptr<Job> OneSliceJob(Work work) {
  class OneSlice final : public Job {
   public:
    explicit OneSlice(Work&& given) : work_(std::move(given)) {}

    bool Advance() override {
      work_(absl::OkStatus());
      return true;
    }
    void Abandon(const absl::Status& reason) override { work_(reason); }

   private:
    Work work_;
  };
  return std::make_unique<OneSlice>(std::move(work));
}

template <typename Work>
void SubmitOneSlice(Executor& executor, Work work) {
  executor.Submit(OneSliceJob(std::move(work)));
}

}  // namespace htn::server
