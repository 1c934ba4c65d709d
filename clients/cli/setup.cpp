// setup and doctor.

#include "cli/setup.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/connection.hpp"
#include "cli/interaction.hpp"
#include "cli/terminal.hpp"
#include "protocol/messages/setup_methods.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;
using Survey = SurveySetup::Reply;

constexpr std::size_t bar_columns = 30;

/// On a terminal, one line that is redrawn. Elsewhere, a line for each tenth.
class ProgressBar {
 public:
  void show(const DownloadProgress& progress) {
    const auto percent = progress.bytes * 100 / std::max<std::int64_t>(progress.total_bytes, 1);
    const auto figures =
        fmt::format("{:3}%  {} of {} MB", percent, progress.bytes / 1'000'000, progress.total_bytes / 1'000'000);
    const auto filled = std::min(static_cast<std::size_t>(percent) * bar_columns / 100, bar_columns);
    if (can_redraw()) {
      print_error(fmt::format("\r{:█<{}}{:░<{}} {}", "", filled, "", bar_columns - filled, figures));
      is_drawn_ = true;
    } else if (std::exchange(tenth_, percent / 10) != percent / 10) {
      print_error(figures + '\n');
    }
  }

  void end() const { print_error(is_drawn_ ? "\n" : ""); }

 private:
  std::int64_t tenth_ = -1;
  bool is_drawn_ = false;
};

Result<void> obtain_consent(std::string_view question, const SetupOptions& options) {
  return options.yes ? Result<void>() : confirm(question, "Nothing was set up");
}

Result<void> install_server(const Survey& survey, const SetupOptions& options) {
  const auto by_hand = failure(ErrorCode::not_found,
                               "A local model needs llama.cpp's `llama-server` on the PATH. Get it from "
                               "https://github.com/ggml-org/llama.cpp/releases or your package manager, or install "
                               "micromamba, and then run this again.");
  if (!run_in_foreground({"sh", "-c", "command -v micromamba >/dev/null"})) return by_hand;
  const auto question = fmt::format("Install llama.cpp from conda-forge into {}?", survey.server_folder);
  return obtain_consent(question, options).and_then([&]() -> Result<void> {
    if (run_in_foreground({"micromamba", "create", "--yes", "--prefix", survey.server_folder, "--override-channels",
                           "--channel", "conda-forge", "llama.cpp"})) {
      return {};
    }
    return failure(ErrorCode::io_failed, "micromamba could not install llama.cpp.");
  });
}

Result<DownloadModel::Reply> download(Connection& connection, const SetupOptions& options) {
  ProgressBar bar;
  connection.listen([&](const rpc::Envelope& message) {
    if (const auto progress = decode<DownloadProgress>(message.params, UnknownFields::ignore)) bar.show(*progress);
  });
  auto downloaded = connection.call(DownloadModel{options.source});
  connection.listen([](const rpc::Envelope&) {});
  bar.end();
  return downloaded;
}

Outcome check(Connection& connection, const CommonOptions& common, const std::optional<std::string>& model) {
  const auto reply = connection.call(RunChecks{".", model});
  if (!reply) return failure(reply.error());
  std::string text;
  for (const auto& [name, passed, finding, cure] : reply->checks) {
    text += fmt::format("{:<6} {:<9} {}\n", passed ? "ok" : "FAILED", name, one_line(finding));
    if (cure) text += fmt::format("{:<16} {}\n", "", *cure);
  }
  const bool is_well = std::ranges::all_of(reply->checks, &Check::passed);
  return print(common.json ? encode(*reply).text + '\n' : text).map([&] {
    return is_well ? ExitCode::success : ExitCode::failure;
  });
}

Outcome set_up_local_model(Connection& connection, const CommonOptions& common, const Survey& survey,
                           const SetupOptions& options) {
  const auto& offer = survey.offer;
  auto ready = survey.server ? Result<void>() : install_server(survey, options);
  if (ready) {
    ready = obtain_consent(fmt::format("Download {}\n  from {}\n  into {}?", options.source.value_or(offer.description),
                                       offer.hub, offer.folder),
                           options);
  }
  const auto local = ready.and_then([&] { return download(connection, options); });
  if (!local) return failure(local.error());

  const auto now = connection.call(SurveySetup{"."});
  complain(now && now->model == local->model
               ? fmt::format("{} is your model. It is started when it is needed. Trying it now.", local->model)
               : fmt::format("To use it, give --model {0}, or put `model: {0}` in {1}. Trying it now.", local->model,
                             survey.settings_file));
  return check(connection, common, local->model);
}

std::string ways_to_get_a_model(const Survey& survey) {
  std::string text = "For a hosted model, set its key in your shell's profile:\n";
  for (const auto& vendor : survey.vendors) text += fmt::format("  {:<12}{}\n", vendor.name, vendor.key_variable);
  return text + "Or use a small one on this machine: it is free and private, but slow and far less able.\n";
}

}  // namespace

Outcome set_up_model(Host& host, const CommonOptions& common, const SetupOptions& options) {
  const auto opened = Connection::open(host, common);
  if (!opened) return failure(opened.error());
  const auto survey = (*opened)->call(SurveySetup{"."});
  if (!survey) return failure(survey.error());
  if (!options.local && !options.source) {
    if (survey->model) {
      return succeed_with(survey->explanation + "\nNothing more is needed. `subagentd doctor` tries it, and " +
                          "`subagentd setup --local` adds a model that runs on this machine.\n");
    }
    if (survey->has_provider) return failure(ErrorCode::no_model, "{}", survey->explanation);
    print_error("No model is set up, and no key or model server was found.\n" + ways_to_get_a_model(*survey));
  }
  return set_up_local_model(**opened, common, *survey, options);
}

Outcome set_up_jetbrains(Host& host, const CommonOptions& common) {
  std::error_code ignored;
  const RegisterWithJetBrains request{std::filesystem::read_symlink("/proc/self/exe", ignored)};
  return call_once(host, common, request).and_then([](const RegisterWithJetBrains::Reply& reply) {
    return succeed_with(fmt::format("subagentd is in {}. Choose it as the agent in the IDE's AI Chat.\n", reply.path));
  });
}

Outcome run_doctor(Host& host, const CommonOptions& common, const SetupOptions& options) {
  return Connection::open(host, common).and_then([&](const auto& connection) {
    return check(*connection, common, options.model);
  });
}

}  // namespace subagentd::cli
