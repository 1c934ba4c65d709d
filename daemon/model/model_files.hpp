#pragma once

#include <vector>

#include "base/environment.hpp"
#include "protocol/error.hpp"

/// The models that have been downloaded, and the program that serves them. Each ID.gguf in their folder is one.
namespace subagentd::model_files {

inline constexpr std::string_view extension = ".gguf";

std::string folder(const Environment& env);
std::string path_of(std::string_view id, const Environment& env);
/// The newest first. Blocks.
std::vector<std::string> ids(const Environment& env);

/// Holds bin/llama-server, or a link to it. The PATH is not searched for it, since a command could plant one there.
std::string server_folder(const Environment& env);
std::string server_program(const Environment& env);

}  // namespace subagentd::model_files
