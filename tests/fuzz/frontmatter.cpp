// A file either loads or says why not, and an agent that is written out in our dialect has the same tools when read.

#include "catalog/agent_file.hpp"
#include "catalog/agent_writer.hpp"
#include "catalog/prompt_file.hpp"
#include "catalog/skill_file.hpp"
#include "fuzz.hpp"

using namespace subagentd;
using namespace subagentd::catalog;

void fuzz(FuzzedDataProvider& input) {
  const auto dialect =
      static_cast<Dialect>(input.ConsumeIntegralInRange<std::size_t>(0, names_of(Dialect()).size() - 1));
  const auto bytes = input.ConsumeRemainingBytesAsString();
  Source source{"/w/a.md", "a", dialect, protocol::AgentScope::project, "/w", "/home"};
  read_skill_file(bytes, source);
  if (const auto prompt = read_prompt_file(bytes, source).definition) expand(*prompt, "x=1 rest", "/w", std::nullopt);

  const auto reading = read_agent_file(bytes, source);
  require(reading.definition || reading.name.empty() || !reading.diagnostics.empty());
  if (!reading.definition) return;
  source.dialect = Dialect::ours;
  const auto copy = read_agent_file(write_agent_file(*reading.definition, "/w"), source).definition;
  if (!copy) return;  // Then `import` refuses it.
  require(copy->permission_mode == reading.definition->permission_mode);
  for (const auto tool : permission::built_in_tools)
    require(copy->tools.access_to(tool) == reading.definition->tools.access_to(tool));
}
