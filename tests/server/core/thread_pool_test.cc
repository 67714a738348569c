#include "server/scheduling/thread_pool.h"

#include <functional>
#include <latch>
#include <thread>

#include "gtest/gtest.h"

namespace htn::server {
namespace {

using absl::StatusCode;

// Calls `slice` until it returns true, and notes why it was abandoned if it was.
class ScriptedJob final : public Job {
 public:
  ScriptedJob(std::function<bool()> slice, StatusCode* abandoned)
      : slice_(std::move(slice)), abandoned_(abandoned) {}

  bool Advance() override { return slice_(); }
  void Abandon(const absl::Status& reason) override { *abandoned_ = reason.code(); }
  Clock::time_point deadline() const override { return due; }

  Clock::time_point due = Clock::time_point::max();

 private:
  std::function<bool()> slice_;
  StatusCode* abandoned_;
};

// One thread, held by a first job until `Finish`, and room for two more jobs.
class ThreadPoolTest : public testing::Test {
 protected:
  ThreadPoolTest() {
    EXPECT_EQ(pool.idle(), 1);
    pool.Submit(Make([this] {
      held.count_down();
      release.wait();
      return true;
    }));
    held.wait();
  }

  std::unique_ptr<ScriptedJob> Make(std::function<bool()> slice) {
    return std::make_unique<ScriptedJob>(std::move(slice), &abandoned);
  }

  std::unique_ptr<ScriptedJob> Logging(char name, int slices) {
    return Make([this, name, slices]() mutable {
      log += name;
      return --slices == 0;
    });
  }

  void Finish(std::chrono::seconds grace = std::chrono::hours(1)) {
    release.count_down();
    pool.Shutdown(std::chrono::steady_clock::now() + grace);
  }

  std::latch held{1};
  std::latch release{1};
  std::string log;
  StatusCode abandoned = StatusCode::kOk;
  ThreadPool pool{1, 2};
};

TEST_F(ThreadPoolTest, JobsTakeTurns) {
  pool.Submit(Logging('a', 5));
  pool.Submit(Logging('b', 2));
  Finish();
  EXPECT_EQ(log, "ababaaa");
  EXPECT_EQ(abandoned, StatusCode::kOk);
}

TEST_F(ThreadPoolTest, AFullQueueRefusesANewJobButNotAFork) {
  pool.Submit(Logging('a', 1));
  pool.Submit(Logging('b', 1));
  EXPECT_EQ(pool.waiting(), 2);
  EXPECT_EQ(pool.idle(), 0);
  pool.Submit(Logging('c', 1));
  EXPECT_EQ(abandoned, StatusCode::kResourceExhausted);
  pool.Fork(Logging('d', 1));
  Finish();
  EXPECT_EQ(log, "abd");
}

TEST_F(ThreadPoolTest, ALongQueueRefusesWhatWouldMissItsDeadline) {
  ThreadPool roomy(1, 1000);
  std::latch measured(1);
  roomy.Submit(Make([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return true;
  }));
  roomy.Submit(Make([&] {
    measured.count_down();
    release.wait();
    return true;
  }));
  measured.wait();
  for (int i = 0; i < 100; ++i) {
    auto job = Logging('a', 1);
    job->due = Clock::now();
    roomy.Submit(std::move(job));
  }
  EXPECT_EQ(abandoned, StatusCode::kResourceExhausted);
  const int waiting = roomy.waiting();
  EXPECT_GE(waiting, 2) << "a short queue takes anything";
  roomy.Submit(Logging('b', 1));
  EXPECT_EQ(roomy.waiting(), waiting + 1) << "a patient job is taken";
  Finish();
}

TEST_F(ThreadPoolTest, ShutdownAbandonsAnEndlessJob) {
  pool.Submit(Make([] { return false; }));
  Finish(std::chrono::seconds(0));
  EXPECT_EQ(abandoned, StatusCode::kUnavailable);
}

TEST_F(ThreadPoolTest, RefusesJobsAfterShutdown) {
  Finish();
  pool.Submit(Logging('a', 1));
  EXPECT_EQ(abandoned, StatusCode::kUnavailable);
  EXPECT_EQ(log, "");
}

}  // namespace
}  // namespace htn::server
