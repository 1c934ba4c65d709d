#pragma once

#include <doctest/doctest.h>

#include <filesystem>

#include "platform/run.hpp"
#include "workspace/snapshot.hpp"

namespace subagentd {

/// A temporary home that holds a new git repository.
struct ScratchRepository {
  std::string home = (std::filesystem::temp_directory_path() / "subagentd-git-XXXXXX").string();
  std::string top = std::string(mkdtemp(home.data())) + "/repository";
  Environment env{protocol::Variables{{"HOME", home}, {"PATH", "/usr/bin:/bin"}, {"GIT_CONFIG_NOSYSTEM", "1"}}};

  ScratchRepository() {
    shell("git config --global user.name T; git config --global user.email t@example.com; git init -qb main repository",
          home);
  }
  ScratchRepository(const ScratchRepository&) = delete;
  ScratchRepository& operator=(const ScratchRepository&) = delete;
  ~ScratchRepository() {
    std::error_code ignored;
    std::filesystem::remove_all(home, ignored);
  }

  /// Runs in `top` by default. `commit` commits everything.
  std::string shell(const std::string& script, const std::string& folder = "") const {
    const Command command{
        {"sh", "-ec", "commit() { git add -A; git commit -qm work; }\n" + script}, folder.empty() ? top : folder, env};
    const auto finished = must(run_program(command, "", std::chrono::seconds(120)));
    REQUIRE_MESSAGE(finished.code == 0, finished.errors);
    return finished.output;
  }

  Snapshots snapshots(const std::string& below = "") const {
    return {top + below, home + "/store", env, [](std::string_view path) { return path.ends_with(".env"); }};
  }

  /// Every name, time and byte in .git.
  std::string fingerprint() const { return shell("find .git -printf '%p %T@\\n' -type f -exec cksum {} + | sort"); }

  template <class T>
  static T must(Result<T> result) {
    if (!result) FAIL(result.error().message);
    return std::move(*result);
  }

  /// "path:before>after " for each, with - for no file, * after an executable and @ after a link.
  static std::string show(Result<std::vector<FileDifference>> changes) {
    const auto side = [](const std::optional<FileVersion>& version) -> std::string {
      if (!version) return "-";
      if (version->kind == FileVersion::Kind::file) return version->content;
      return version->content + (version->kind == FileVersion::Kind::link ? "@" : "*");
    };
    std::string shown;
    for (const auto& one : must(std::move(changes))) {
      shown += fmt::format("{}:{}>{}{} ", one.path, side(one.before), side(one.after), one.too_large ? "(large)" : "");
    }
    return shown;
  }
};

}  // namespace subagentd
