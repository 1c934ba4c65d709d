#include "setup/download.hpp"

#include <algorithm>
#include <filesystem>

#include "base/loop.hpp"
#include "config/vendors.hpp"
#include "model/model_files.hpp"
#include "platform/files.hpp"
#include "platform/run.hpp"
#include "protocol/text.hpp"

namespace subagentd::setup {
namespace {

/// The smallest that is trained to call tools and is published for llama.cpp by its own makers, under an open licence.
constexpr std::string_view usual_source = "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf";
constexpr std::string_view usual_description = "Qwen3 4B: 2.5 GB, Apache-2.0, and about 8 GB of memory while it runs";

std::string hub_of(const Environment& env) {
  auto hub = text::trim(env["HF_ENDPOINT"]);
  while (hub.ends_with('/')) hub.remove_suffix(1);
  return std::string(hub.empty() ? "https://huggingface.co" : hub);
}

Result<std::string> url_of(std::string_view source, const Environment& env) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || std::string_view("/._-").find(static_cast<char>(byte)) != std::string_view::npos;
  };
  auto file = source;
  const auto owner = text::take_until(file, '/');
  const auto repository = text::take_until(file, '/');
  if (owner.empty() || repository.empty() || !file.ends_with(model_files::extension) ||
      !std::ranges::all_of(source, is_plain) || source.starts_with('.') || source.find("/.") != source.npos) {
    return failure(ErrorCode::invalid_params, "Name a model as OWNER/REPOSITORY/FILE.gguf, such as {}.", usual_source);
  }
  if (file.find("-of-0") != std::string_view::npos)
    return failure(ErrorCode::invalid_params, "That is one part of a split model. Choose one that is a single file.");
  return fmt::format("{}/{}/{}/resolve/main/{}", hub_of(env), owner, repository, file);
}

/// Blocks.
Result<void> adopt_server(const Environment& env) {
  const auto found = find_server(env);
  const auto link = model_files::server_program(env);
  if (!found) return failure(found.error());
  if (*found == link) return {};
  return files::make_private_folder(std::string(files::folder_of(link))).and_then([&]() -> Result<void> {
    std::error_code error;
    std::filesystem::remove(link, error);
    std::filesystem::create_symlink(*found, link, error);
    if (error) return system_failure("make the link", link, error.value());
    return {};
  });
}

/// Publishers share file names, so a note beside a model says whose it is. Says whether it is there already. Blocks.
Result<bool> claim(const std::string& path, const std::string& source) {
  const auto note = path + ".source";
  const bool is_there = files::status(path).kind == files::Kind::file;
  if (files::read(note, PATH_MAX) == source) return is_there;
  if (is_there) return failure(ErrorCode::conflict, "{} came from elsewhere. Rename or remove it first.", path);
  std::ignore = files::remove(path + ".partial");
  return files::replace(note, source).map([](const files::Stamp&) { return false; });
}

}  // namespace

protocol::ModelOffer usual_offer(const Environment& env) {
  return {std::string(usual_source), std::string(usual_description), hub_of(env), model_files::folder(env)};
}

Result<std::string> find_server(const Environment& env) {
  if (auto own = model_files::server_program(env); files::status(own).executable) return own;
  return find_program({{"llama-server"}, "/", with_system_path_first(env)});
}

Task<Result<protocol::DownloadModel::Reply>> download_model(protocol::DownloadModel request, Environment env,
                                                            OnProgress on_progress, std::stop_token stop) {
  const auto source = request.source.value_or(std::string(usual_source));
  const auto url = url_of(source, env);
  if (!url) co_return failure(url.error());
  auto id = files::name_of(source);
  id.remove_suffix(model_files::extension.size());
  const HubFile file{*url, model_files::path_of(id, env), env, std::move(on_progress)};

  const auto prepare = [&] {
    return adopt_server(env)
        .and_then([&] { return files::make_private_folder(model_files::folder(env)); })
        .and_then([&] { return claim(file.path, source); });
  };
  const auto is_there = co_await loop::offload(prepare);
  if (!is_there) co_return failure(is_there.error());
  Result<void> fetched;
  if (!*is_there) fetched = co_await fetch(file, stop);
  co_return fetched.map(
      [&] { return protocol::DownloadModel::Reply{fmt::format("{}/{}", own_vendor, id), file.path}; });
}

}  // namespace subagentd::setup
