// Wildcards agree with a plain reference, a deny catches whatever an allow would, and nothing takes long.

#include "base/glob.hpp"
#include "base/json_schema.hpp"
#include "fuzz.hpp"
#include "permission/matching.hpp"
#include "protocol/text.hpp"

using namespace subagentd;
using namespace subagentd::permission;

namespace {

/// For ASCII.
bool matches_by_table(std::string_view pattern, std::string_view subject) {
  std::vector<bool> reached(subject.size() + 1);
  reached[0] = true;
  for (const char each : pattern) {
    std::vector<bool> next(reached.size());
    for (std::size_t at = 0; at < next.size(); ++at) {
      next[at] = each == '*' ? reached[at] || (at > 0 && next[at - 1])
                             : at > 0 && reached[at - 1] && (each == '?' || each == subject[at - 1]);
    }
    reached = std::move(next);
  }
  return reached.back();
}

}  // namespace

void fuzz(FuzzedDataProvider& input) {
  const auto bytes = input.ConsumeRemainingBytesAsString();
  std::string_view subject = bytes;
  const auto pattern = text::take_until(subject, '\n');
  if (text::is_ascii(bytes) && bytes.size() < 200)
    require(wildcard_match(pattern, subject) == matches_by_table(pattern, subject));
  if (const auto glob = Glob::parse(pattern)) glob->matches(subject);

  const Rules allowing{{{"*", Access::allow, "", std::string(pattern)}}};
  const Rules denying{{{"*", Access::deny, "", std::string(pattern)}}};
  for (const auto effect : {Effect::read, Effect::web, Effect::none}) {
    const auto judged = effect == Effect::web ? subject.substr(0, subject.find('/')) : subject;  // A host has no path.
    const Action action{"tool", effect, judged, judged, judged};
    require(last_match(allowing, "tool", action, "/home") == nullptr ||
            last_match(denying, "tool", action, "/home") != nullptr);
  }
  const auto no_shfmt = [](std::string_view) -> Result<std::string> { return failure(ErrorCode::not_found, "None."); };
  for (const auto& invocation : analyse(subject, no_shfmt).invocations)
    require(match_command_loosely(pattern, invocation) >= match_command(pattern, invocation));

  const auto schema = JsonSchema::parse(pattern);
  const auto value = JsonDocument::parse(subject);
  if (schema && value) std::ignore = schema->check(value->root());
}
