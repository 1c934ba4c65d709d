#pragma once

#include <span>
#include <string>
#include <string_view>

/// How the names in agent files, such as `sonnet` or `Claude Haiku 4.5 (copilot)`, relate to providers' ids.
namespace subagentd::model_names {

/// The one of `ids` that is the same model, however the two are spelt or dated. Empty if there is none.
std::string_view same_model(std::string_view name, std::span<const std::string> ids);

/// The word that names its line of models, such as "sonnet". Empty if it has none.
std::string_view family_of(std::string_view name);

/// Empty if there is none.
std::string_view newest_of(std::string_view family, std::span<const std::string> ids);

}  // namespace subagentd::model_names
