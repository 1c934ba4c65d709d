#include "model/model_files.hpp"

#include <algorithm>

#include "platform/files.hpp"
#include "platform/locations.hpp"

namespace subagentd::model_files {
namespace {

constexpr std::size_t max_entries = 1000;

}  // namespace

std::string folder(const Environment& env) { return files::join(locations::data_folder(env), "models"); }

std::string path_of(std::string_view id, const Environment& env) {
  return fmt::format("{}/{}{}", folder(env), id, extension);
}

std::vector<std::string> ids(const Environment& env) {
  std::vector<std::pair<std::int64_t, std::string>> by_age;
  for (const auto& [name, kind] : files::list(folder(env), max_entries).value_or(std::vector<files::Entry>())) {
    const auto status = files::status(files::join(folder(env), name));
    if (name.ends_with(extension) && status.kind == files::Kind::file)
      by_age.emplace_back(-status.stamp.modified_ns, name.substr(0, name.size() - extension.size()));
  }
  std::ranges::sort(by_age);
  std::vector<std::string> found;
  for (auto& [age, id] : by_age) found.push_back(std::move(id));
  return found;
}

std::string server_folder(const Environment& env) { return files::join(locations::data_folder(env), "llama.cpp"); }

std::string server_program(const Environment& env) { return files::join(server_folder(env), "bin/llama-server"); }

}  // namespace subagentd::model_files
