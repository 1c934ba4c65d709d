#include "base/loop.hpp"

#include <poll.h>

#include <array>
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>

#include "base/log.hpp"

namespace subagentd::loop {
namespace {

asio::io_context& context() {
  static asio::io_context one_thread(1);
  return one_thread;
}

struct Detached {
  struct promise_type {
    static Detached get_return_object() { return {}; }
    static std::suspend_never initial_suspend() noexcept { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::terminate(); }
  };
};

Detached detach(Task<> task, Callback then) {
  try {
    co_await task;
  } catch (const std::exception& error) {
    log::error("Unhandled exception: {}", error.what());
  }
  if (then) then();
}

struct RunOnPool : std::suspend_always {
  asio::thread_pool& pool;
  const Callback& job;
  std::exception_ptr exception;

  RunOnPool(asio::thread_pool& on, const Callback& what) : pool(on), job(what) {}

  void await_suspend(std::coroutine_handle<> coroutine) {
    asio::post(pool, [this, coroutine] {
      try {
        job();
      } catch (...) {
        exception = std::current_exception();
      }
      resume_soon(coroutine);
    });
  }

  void await_resume() const {
    if (exception) std::rethrow_exception(exception);
  }
};

}  // namespace

void run(Task<> main) {
  const auto keep_running = asio::make_work_guard(context());
  context().restart();
  asio::post(context(), [&] { detach(std::move(main), [] { context().stop(); }); });
  context().run();
}

void spawn(Task<> task) { detach(std::move(task), nullptr); }

void post(Callback callback) { asio::post(context(), std::move(callback)); }

void resume_soon(std::coroutine_handle<> coroutine) {
  asio::post(context(), [coroutine] { coroutine.resume(); });
}

struct Timer::State {
  asio::steady_timer timer{context()};
  Callback callback;
  std::uint64_t generation = 0;  ///< asio cannot cancel a wait that has expired but not yet run.
};

Timer::Timer() : state_(std::make_shared<State>()) {}

Timer::~Timer() { cancel(); }

void Timer::start(Clock::duration delay, Callback callback) {
  state_->callback = std::move(callback);
  state_->timer.expires_after(delay);
  state_->timer.async_wait([state = state_, generation = ++state_->generation](const std::error_code&) {
    if (state->generation == generation) std::exchange(state->callback, nullptr)();
  });
}

void Timer::cancel() {
  ++state_->generation;
  state_->callback = nullptr;
  state_->timer.cancel();
}

struct Watch::State : std::enable_shared_from_this<State> {
  struct Slot {
    Callback callback;
    bool waiting = false;
    bool has_woken = false;
  };

  void wait(std::size_t index) {
    using Descriptor = asio::posix::stream_descriptor;
    constexpr std::array waits{Descriptor::wait_read, Descriptor::wait_write, Descriptor::wait_error};
    if (!slots.at(index).callback || std::exchange(slots.at(index).waiting, true)) return;
    descriptor.async_wait(waits.at(index), [self = shared_from_this(), index](const std::error_code&) {
      auto& slot = self->slots.at(index);
      slot.waiting = false;
      if (!slot.callback) return;
      if (!std::exchange(slot.has_woken, true) && !self->is_ready(index)) return self->wait(index);
      std::exchange(slot.callback, nullptr)();
    });
  }

  /// asio reuses its record of a closed descriptor while an event for that may still be queued, so a new descriptor's
  /// first event may be another's.
  bool is_ready(std::size_t index) {
    constexpr std::array<short, 3> events{POLLIN, POLLOUT, 0};
    pollfd watched{.fd = descriptor.native_handle(), .events = events.at(index)};
    return poll(&watched, 1, 0) > 0;
  }

  asio::posix::stream_descriptor descriptor{context()};
  std::array<Slot, 3> slots;
};

Watch::Watch(int descriptor) : state_(std::make_shared<State>()) { state_->descriptor.assign(descriptor); }

Watch::~Watch() {
  for (auto& slot : state_->slots) slot.callback = nullptr;
  state_->descriptor.release();
}

void Watch::when(Ready ready, Callback callback) {
  const auto index = static_cast<std::size_t>(ready);
  state_->slots.at(index).callback = std::move(callback);
  state_->wait(index);
}

struct Workers::State {
  asio::thread_pool pool;
  explicit State(std::size_t threads) : pool(threads) {}
};

Workers::Workers(std::size_t threads) : state_(std::make_unique<State>(threads)) {}

Workers::~Workers() { state_->pool.join(); }

Task<> Workers::run_callback(const Callback& job) {
  RunOnPool on_pool(state_->pool, job);
  co_await on_pool;
}

Workers& shared_workers() {
  static Workers workers(4);
  return workers;
}

}  // namespace subagentd::loop
