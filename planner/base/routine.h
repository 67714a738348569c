// A coroutine that gives a value to the one that awaits it. With these, logic that has to stop for
// each search reads from top to bottom. A routine starts when it is first awaited or resumed.
#pragma once

#include <coroutine>
#include <utility>

namespace htn {

template <typename T>
class [[nodiscard]] Routine {
 public:
  struct Promise;
  using promise_type = Promise;
  using Handle = std::coroutine_handle<Promise>;

  // NOLINTBEGIN(readability-identifier-naming): the language fixes these names.
  struct Promise {
    struct ToCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(Handle self) noexcept { return self.promise().caller; }
    };

    Routine get_return_object() { return Routine(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ToCaller final_suspend() noexcept { return {}; }
    void return_value(T result) { value = result; }
    void unhandled_exception() { throw; }

    T value{};
    std::coroutine_handle<> caller = std::noop_coroutine();
  };

  bool await_ready() const noexcept { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) noexcept {
    handle_.promise().caller = caller;
    return handle_;
  }
  T await_resume() const noexcept { return value(); }
  // NOLINTEND(readability-identifier-naming)

  Routine() = default;
  Routine(Routine&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Routine& operator=(Routine&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Routine() {
    if (handle_) handle_.destroy();
  }

  // For the outermost routine, which nothing awaits.
  std::coroutine_handle<> handle() const { return handle_; }
  bool done() const { return handle_.done(); }
  T value() const { return handle_.promise().value; }

 private:
  explicit Routine(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace htn
