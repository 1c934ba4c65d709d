#pragma once

#include <functional>
#include <stop_token>

#include "base/environment.hpp"
#include "base/task.hpp"
#include "protocol/error.hpp"
#include "protocol/messages/setup_methods.hpp"

namespace subagentd::setup {

using OnProgress = std::function<void(const protocol::DownloadProgress&)>;

/// A GGUF file on Hugging Face, or on a mirror of it.
struct HubFile {
  std::string url;
  std::string path;
  Environment env;  ///< For proxies, certificates and HF_TOKEN.
  OnProgress on_progress;
};

/// It grows in PATH.partial, from which a later call goes on. It gets its name only when it is whole and has the
/// checksum that the hub gives.
Task<Result<void>> fetch(const HubFile& file, std::stop_token stop);

}  // namespace subagentd::setup
