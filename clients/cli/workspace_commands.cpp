// trust and explain.

#include "cli/connection.hpp"
#include "cli/interaction.hpp"
#include "cli/terminal.hpp"
#include "protocol/messages/workspace_methods.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

std::string listing(std::string_view heading, const std::vector<Grant>& grants) {
  std::string text = grants.empty() ? "" : fmt::format("{}\n", heading);
  for (const auto& grant : grants) text += fmt::format("  {}\n    {}\n", one_line(grant.file), one_line(grant.text));
  return text;
}

std::string text_of(const TrustReport& report) {
  auto text = listing("Trusted:", report.trusted);
  if (!report.remembered.empty()) text += "Always allowed here:\n";
  for (const auto& approval : report.remembered) text += fmt::format("  {}\n", one_line(approval));
  return text + (report.waiting.empty() ? "Nothing waits for trust.\n" : listing("Waiting for trust:", report.waiting));
}

}  // namespace

Outcome trust_workspace(Host& host, const CommonOptions& common, const TrustOptions& options) {
  const auto opened = Connection::open(host, common);
  if (!opened) return failure(opened.error());
  auto& connection = **opened;
  if (options.revoke)
    return connection.call(DistrustWorkspace{{"."}}).and_then([](const auto&) {
      return succeed_with("Nothing is trusted here now.\n");
    });

  const auto report = connection.call(ListGrants{{"."}});
  if (!report) return failure(report.error());
  auto shown = succeed_with(common.json ? encode(*report).text + '\n' : text_of(*report));
  if (!shown || options.list || report->waiting.empty()) return shown;
  const auto agreed = options.yes ? Result<void>() : confirm("Trust these?", "Nothing was trusted");
  if (!agreed) return failure(agreed.error());
  const auto trusted = connection.call(TrustWorkspace{{"."}, report->digest});
  if (!trusted) return failure(trusted.error());
  complain(trusted->waiting.empty() ? "Trusted. `subagentd trust --revoke` takes it back."
                                    : "Trusted. That has brought more grants to light: run this again.");
  return ExitCode::success;
}

Outcome explain_call(Host& host, const CommonOptions& common, const ExplainOptions& options) {
  const auto arguments = JsonDocument::parse(options.input);
  const bool is_object = arguments && arguments->root().is(Json::Kind::object);
  const Explain request{{"."},
                        options.tool,
                        is_object ? RawJson{arguments->root().dump()} : encode(options.input),
                        options.agent,
                        options.mode};
  return call_once(host, common, request).and_then([&](const Explain::Reply& reply) {
    if (common.json) return succeed_with(encode(reply).text + '\n');
    auto text = fmt::format("{}: {}\n", name_of(reply.decision), one_line(reply.reason));
    for (const auto& part : reply.parts)
      text += fmt::format("  {:<5}  {}  ({})\n", name_of(part.decision), one_line(part.subject), one_line(part.reason));
    return succeed_with(text);
  });
}

}  // namespace subagentd::cli
