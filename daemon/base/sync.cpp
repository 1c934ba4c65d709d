#include "base/sync.hpp"

namespace subagentd {

void Signal::Wait::await_suspend(std::coroutine_handle<> coroutine) {
  coroutine_ = coroutine;
  place_ = signal_.waiting_.insert(signal_.waiting_.end(), this);
  on_stop_.emplace(stop_, OnStop{this});
}

void Signal::Wait::wake() {
  if (!coroutine_) return;
  signal_.waiting_.erase(place_);
  loop::resume_soon(std::exchange(coroutine_, nullptr));
}

void Signal::notify_all() {
  while (!waiting_.empty()) waiting_.front()->wake();
}

Task<> sleep_for(loop::Clock::duration duration, std::stop_token stop) {
  Signal elapsed;
  loop::Timer timer;
  timer.start(duration, [&] { elapsed.notify_all(); });
  co_await elapsed.wait(stop);
}

void TaskGroup::start(Task<> task) {
  ++running_;
  loop::spawn(supervise(std::move(task)));
}

Task<> TaskGroup::supervise(Task<> task) {
  try {
    co_await task;
  } catch (...) {
    if (!exception_) exception_ = std::current_exception();
  }
  if (--running_ == 0) emptied_.notify_all();
}

Task<> TaskGroup::join() {
  while (running_ > 0) co_await emptied_.wait();
  if (exception_) std::rethrow_exception(std::exchange(exception_, nullptr));
}

Task<Gate::Permit> Gate::enter(std::stop_token stop) {
  Waiter waiter;
  const auto place = queue_.insert(queue_.end(), &waiter);
  admit();
  while (!waiter.admitted && !stop.stop_requested()) co_await waiter.signal.wait(stop);
  if (!waiter.admitted) queue_.erase(place);
  Permit permit(waiter.admitted ? this : nullptr);
  if (stop.stop_requested()) permit.reset();
  co_return permit;
}

void Gate::resize(std::size_t width) {
  width_ = width;
  admit();
}

void Gate::leave() {
  --inside_;
  admit();
}

void Gate::admit() {
  for (; inside_ < width_ && !queue_.empty(); queue_.pop_front()) {
    ++inside_;
    queue_.front()->admitted = true;
    queue_.front()->signal.notify_all();
  }
}

}  // namespace subagentd
