// What is found in a message is in it.

#include "engine/mentions.hpp"

#include "fuzz.hpp"

using namespace subagentd;

void fuzz(FuzzedDataProvider& input) {
  const auto name = "a" + input.ConsumeBytesAsString(input.ConsumeIntegralInRange<std::size_t>(0, 8));
  const auto message = input.ConsumeRemainingBytesAsString();
  const std::vector<std::string_view> names{"explore", "code-reviewer", "C# Expert", "审查", name};
  for (const auto& [index, text] : mentions::addressed(message, names))
    require(index < names.size() && text.size() <= message.size() + 2);
  mentions::names(message, name, "@");
  for (const auto path : mentions::files(message)) require(mentions::can_name_file(path));
  if (const auto partial = mentions::being_typed(message))
    require(message.ends_with(partial->typed) && partial->typed.ends_with(partial->name));
}
