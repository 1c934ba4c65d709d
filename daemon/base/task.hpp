#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace subagentd {
namespace detail {

template <class T>
struct TaskValue {
  std::optional<T> value;
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return std::move(*value); }
};

template <>
struct TaskValue<void> {
  void return_void() {}
  void take() {}
};

}  // namespace detail

/// A coroutine of the event loop, which starts when it is awaited. Nothing ever unwinds it from outside: cancellation
/// is a std::stop_token that it looks at, so its clean-up may go on awaiting. It is ours rather than asio's so that
/// asio is compiled once.
///
/// g++ 12 miscompiles some co_await expressions: a statement with co_await holds no braced value, no lambda and no ?:.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::TaskValue<T> {
    std::coroutine_handle<> awaiter = std::noop_coroutine();
    std::exception_ptr exception;

    struct ResumeAwaiter : std::suspend_always {
      static std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) noexcept {
        return self.promise().awaiter;
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    ResumeAwaiter final_suspend() noexcept { return {}; }
    void unhandled_exception() { exception = std::current_exception(); }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool await_ready() const noexcept { return false; }

  /// A task that ends without waiting returns here, so a loop over many of them does not deepen the stack.
  bool await_suspend(std::coroutine_handle<> awaiter) {
    handle_.resume();
    if (handle_.done()) return false;
    handle_.promise().awaiter = awaiter;
    return true;
  }

  T await_resume() {
    if (handle_.promise().exception) std::rethrow_exception(handle_.promise().exception);
    return handle_.promise().take();
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace subagentd
