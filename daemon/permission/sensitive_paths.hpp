#pragma once

#include <span>
#include <string_view>

/// Judged by spelling alone, without regard to case.
namespace subagentd::permission {

/// Writing here could change what agents may do, or make another program run something.
bool is_protected(std::string_view path);

/// Likely to hold a key or a password.
bool is_secret(std::string_view path);

/// The protected paths that programs look for at the top of a project, and those that they look for in a home folder.
std::span<const std::string_view> protected_in_project();
std::span<const std::string_view> protected_in_home();

/// Where programs keep the user's keys, passwords and cookies, relative to the home folder.
std::span<const std::string_view> secrets_in_home();

/// Whether an environment variable of this name is likely to hold a key or a password.
bool is_secret_variable(std::string_view name);

}  // namespace subagentd::permission
