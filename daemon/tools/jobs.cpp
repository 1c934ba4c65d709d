#include "tools/jobs.hpp"

#include <algorithm>

#include "base/ids.hpp"
#include "protocol/text.hpp"
#include "tools/tool.hpp"

namespace subagentd::tools {

struct Jobs::Job {
  std::string id;
  std::string owner;
  News news;
  std::stop_source stop;
  Signal changed;

  bool has_ended() const { return news.exit.has_value(); }
};

Jobs::~Jobs() {
  for (const auto& job : jobs_) job->stop.request_stop();
}

Result<std::string> Jobs::start(const keeper::Order& order, std::optional<permission::Confinement> sandbox,
                                std::string owner) {
  if (running() >= max_running) {
    return failure(ErrorCode::limit_reached, "{} jobs are running, which is the limit. Stop one first.", max_running);
  }
  auto process = Process::start(order.command, Process::Errors::with_output, Fd(), order.preparation);
  if (!process) return failure(process.error());
  if (jobs_.size() >= max_kept) jobs_.erase(std::ranges::find_if(jobs_, &Job::has_ended));
  const auto job = jobs_.emplace_back(std::make_shared<Job>());
  job->id = new_id("job");
  job->owner = std::move(owner);
  job->news.sandbox = std::move(sandbox);
  loop::spawn(attend(job, std::move(*process)));
  return job->id;
}

Task<> Jobs::attend(JobPointer job, std::unique_ptr<Process> process) {
  auto& news = job->news;
  for (;;) {
    const auto bytes = co_await process->read(job->stop.get_token());
    if (bytes.empty()) break;
    news.output += bytes;
    const auto excess = news.output.size() - text::tail(news.output, max_output_bytes).size();
    news.output.erase(0, excess);
    news.dropped_bytes += excess;
    job->changed.notify_all();
  }
  news.stopped = job->stop.stop_requested();
  news.exit = co_await process->finish();
  job->changed.notify_all();
}

Task<Result<Jobs::News>> Jobs::read(std::string id, Until until, std::chrono::seconds patience, std::stop_token stop) {
  const auto found = find(id);
  if (!found) co_return failure(found.error());
  auto& job = **found;
  NestedStop waiting(stop);
  loop::Timer timer;
  timer.start(patience, [&] { waiting.request(); });
  while (!job.has_ended() && !waiting.requested() && (until == Until::end || job.news.output.empty())) {
    co_await job.changed.wait(waiting.token());
  }
  co_return take_news(*found);
}

Task<Result<Jobs::News>> Jobs::stop(std::string id) {
  const auto found = find(id);
  if (!found) co_return failure(found.error());
  auto& job = **found;
  job.stop.request_stop();
  while (!job.has_ended()) co_await job.changed.wait();
  co_return take_news(*found);
}

std::size_t Jobs::running() const {
  return jobs_.size() - static_cast<std::size_t>(std::ranges::count_if(jobs_, &Job::has_ended));
}

Task<> Jobs::stop_all_of(std::set<std::string> owners) {
  auto stopped = jobs_;
  stopped.remove_if([&](const JobPointer& job) { return !owners.contains(job->owner); });
  for (const auto& job : stopped) job->stop.request_stop();
  for (const auto& job : stopped) {
    while (!job->has_ended()) co_await job->changed.wait();
  }
}

Task<> Jobs::until_none_run() {
  while (running() > 0) {
    const auto job = *std::ranges::find_if_not(jobs_, &Job::has_ended);
    while (!job->has_ended()) co_await job->changed.wait();
  }
}

Result<Jobs::JobPointer> Jobs::find(std::string_view id) const {
  const auto found = std::ranges::find(jobs_, id, &Job::id);
  if (found != jobs_.end()) return *found;
  return failure(ErrorCode::not_found, "There is no job \"{}\". It has ended, or the id is mistyped.",
                 text::summary(id, 40));
}

Jobs::News Jobs::take_news(const JobPointer& job) {
  auto news = job->news;
  job->news.output.clear();
  job->news.dropped_bytes = 0;
  if (job->has_ended()) jobs_.remove(job);
  return news;
}

}  // namespace subagentd::tools
