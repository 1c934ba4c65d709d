#pragma once

#include <list>
#include <stop_token>

#include "base/loop.hpp"

/// How the loop's coroutines wait for one another. A waiter is always resumed from the loop, never from inside the
/// call that woke it, so whoever notifies need not fear being re-entered.
namespace subagentd {

/// A condition variable: wait in a loop that checks both the condition and the stop token.
class Signal {
 public:
  class [[nodiscard]] Wait {
   public:
    Wait(Signal& signal, std::stop_token stop) : signal_(signal), stop_(std::move(stop)) {}
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;
    ~Wait() = default;

    bool await_ready() const { return stop_.stop_requested(); }
    void await_suspend(std::coroutine_handle<> coroutine);
    void await_resume() {}

   private:
    friend class Signal;
    struct OnStop {
      Wait* wait;
      void operator()() const { wait->wake(); }
    };
    void wake();

    Signal& signal_;
    std::stop_token stop_;
    std::coroutine_handle<> coroutine_;
    std::list<Wait*>::iterator place_;
    std::optional<std::stop_callback<OnStop>> on_stop_;
  };

  Wait wait() { return {*this, std::stop_token()}; }
  Wait wait(std::stop_token stop) { return {*this, std::move(stop)}; }
  void notify_all();

 private:
  std::list<Wait*> waiting_;
};

/// Returns early if stopped.
Task<> sleep_for(loop::Clock::duration duration, std::stop_token stop);

/// A stop source that also stops when `outer` does.
class NestedStop {
 public:
  explicit NestedStop(const std::stop_token& outer) : link_(outer, Forward{source_}) {}

  std::stop_token token() const { return source_.get_token(); }
  bool requested() const { return source_.stop_requested(); }
  void request() { source_.request_stop(); }

 private:
  struct Forward {
    std::stop_source source;
    void operator()() { source.request_stop(); }
  };
  std::stop_source source_;
  std::stop_callback<Forward> link_;
};

/// Tasks that run side by side. Join it before destroying it.
class TaskGroup {
 public:
  void start(Task<> task);
  /// Waits for all, then throws the first exception that any of them threw.
  Task<> join();
  std::size_t size() const { return running_; }

 private:
  Task<> supervise(Task<> task);

  std::size_t running_ = 0;
  std::exception_ptr exception_;
  Signal emptied_;
};

/// Limits how many hold a resource at once. Waiters are served in the order that they came.
class Gate {
 public:
  struct Leave {
    void operator()(Gate* gate) const { gate->leave(); }
  };
  /// The place is held until this is destroyed. Null if the wait was stopped.
  using Permit = std::unique_ptr<Gate, Leave>;

  explicit Gate(std::size_t width) : width_(width) {}

  Task<Permit> enter(std::stop_token stop);
  void resize(std::size_t width);

 private:
  struct Waiter {
    Signal signal;
    bool admitted = false;
  };
  void leave();
  void admit();

  std::size_t width_;
  std::size_t inside_ = 0;
  std::list<Waiter*> queue_;
};

}  // namespace subagentd
