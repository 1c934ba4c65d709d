#pragma once

#include "base/json_schema.hpp"
#include "base/task.hpp"
#include "protocol/json/writer.hpp"

/// Answers that must fit a schema. They are asked for in words, which works with every provider.
namespace subagentd {

/// To go after the prompt.
std::string output_instructions(const JsonSchema& schema);

Task<Result<RawJson>> read_output(const JsonSchema& schema, std::string_view answer);

}  // namespace subagentd
