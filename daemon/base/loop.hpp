#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>

#include "base/task.hpp"

/// The process's one event loop, which owns all session state. Only `post` may be called from another thread.
namespace subagentd::loop {

using Clock = std::chrono::steady_clock;
using Callback = std::function<void()>;

/// Runs the loop on this thread until `main` has ended.
void run(Task<> main);

/// Runs `task` up to its first wait, and then leaves it to the loop. An exception from it is a bug, and is logged.
void spawn(Task<> task);

void post(Callback callback);
void resume_soon(std::coroutine_handle<> coroutine);

/// Await this to let everything else that is ready run first.
struct Yield : std::suspend_always {
  static void await_suspend(std::coroutine_handle<> coroutine) { resume_soon(coroutine); }
};
inline Yield yield() { return {}; }

/// Calls back once. Starting it again, cancelling it or destroying it withdraws the callback for certain.
class Timer {
 public:
  Timer();
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  void start(Clock::duration delay, Callback callback);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

enum class Ready : std::uint8_t { readable, writable, hung_up };

/// Calls back once when a descriptor, which it does not own and must not outlive, is ready.
class Watch {
 public:
  explicit Watch(int descriptor);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  /// An empty callback withdraws the earlier one.
  void when(Ready ready, Callback callback);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Threads for work that blocks. With one thread, jobs run in the order given.
class Workers {
 public:
  explicit Workers(std::size_t threads);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// The job may use its caller's variables: it cannot be abandoned. Taking a reference makes the caller name the
  /// lambda, as g++ 12 needs.
  template <class Job>
  Task<std::invoke_result_t<Job&>> run(Job& job) {
    std::optional<std::invoke_result_t<Job&>> result;
    const Callback call = [&] { result.emplace(job()); };
    co_await run_callback(call);
    co_return std::move(*result);
  }

 private:
  Task<> run_callback(const Callback& job);

  struct State;
  std::unique_ptr<State> state_;
};

/// The workers that file operations share.
Workers& shared_workers();

template <class Job>
auto offload(Job& job) {
  return shared_workers().run(job);
}

}  // namespace subagentd::loop
