#pragma once

#include "cli/commands.hpp"

namespace subagentd::cli {

struct SetupOptions {
  bool local = false;
  bool yes = false;
  std::optional<std::string> source;
  std::optional<std::string> model;
};

Outcome set_up_model(Host& host, const CommonOptions& common, const SetupOptions& options);
Outcome set_up_jetbrains(Host& host, const CommonOptions& common);
Outcome run_doctor(Host& host, const CommonOptions& common, const SetupOptions& options);

}  // namespace subagentd::cli
