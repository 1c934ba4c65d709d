#pragma once

#include "catalog/agent.hpp"
#include "catalog/source.hpp"

namespace subagentd {

namespace catalog {
Reading<PromptFile> read_prompt_file(std::string bytes, const Source& source);
}  // namespace catalog

/// The text that `/name arguments` stands for. `x=value` in the arguments fills `${input:x}`; the first attachment is
/// `${file}`, and the first that has text is `${selection}`. What is left of the arguments fills `$ARGUMENTS`, or is
/// appended. A variable that is unknown, or has no value, stays as it is.
std::string expand(const PromptFile& prompt, std::string_view arguments, std::string_view workspace,
                   const protocol::Attachments& attachments);

}  // namespace subagentd
