#pragma once

#include <list>
#include <set>

#include "permission/confinement.hpp"
#include "platform/process.hpp"

namespace subagentd::tools {

/// The commands that one tree runs in the background. On the loop. Destroying it stops them, without waiting.
class Jobs {
 public:
  static constexpr std::size_t max_running = 16;
  static constexpr std::size_t max_kept = 64;  ///< Past this, the oldest that has ended is forgotten, read or not.

  /// What has happened to a job since it was last asked about.
  struct News {
    std::string output;
    std::size_t dropped_bytes = 0;  ///< Came before `output`, which holds only the latest.
    std::optional<Process::Exit> exit;
    bool stopped = false;
    std::optional<permission::Confinement> sandbox;
  };
  enum class Until : std::uint8_t { output, end };

  Jobs() = default;
  Jobs(const Jobs&) = delete;
  Jobs& operator=(const Jobs&) = delete;
  ~Jobs();

  /// Gives an id that cannot be guessed, so only who is told it can read the job or stop it.
  Result<std::string> start(const keeper::Order& order, std::optional<permission::Confinement> sandbox,
                            std::string owner);
  /// Waits for at most `patience`. Once the news tells of its end, the job is forgotten.
  Task<Result<News>> read(std::string id, Until until, std::chrono::seconds patience, std::stop_token stop);
  /// Returns when its processes have gone.
  Task<Result<News>> stop(std::string id);

  std::size_t running() const;
  /// Returns when their processes have gone.
  Task<> stop_all_of(std::set<std::string> owners);
  Task<> until_none_run();

 private:
  struct Job;
  using JobPointer = std::shared_ptr<Job>;

  static Task<> attend(JobPointer job, std::unique_ptr<Process> process);
  Result<JobPointer> find(std::string_view id) const;
  News take_news(const JobPointer& job);

  std::list<JobPointer> jobs_;
};

}  // namespace subagentd::tools
