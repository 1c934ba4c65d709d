#pragma once

#include <string_view>

/// Judged by spelling alone, without regard to case.
namespace subagentd::permission {

/// Writing here could change what agents may do, or make another program run something.
bool is_protected(std::string_view path);

/// Likely to hold a key or a password.
bool is_secret(std::string_view path);

}  // namespace subagentd::permission
