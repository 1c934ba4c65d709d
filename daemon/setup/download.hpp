#pragma once

#include "protocol/messages/setup_methods.hpp"
#include "setup/hub_file.hpp"

/// Setting up a model that runs on this machine.
namespace subagentd::setup {

protocol::ModelOffer usual_offer(const Environment& env);

/// llama.cpp's server: the one that is set up, else the one on the PATH. Blocks.
Result<std::string> find_server(const Environment& env);

/// Also makes that server the one that is set up. A model that is there already is not fetched again.
Task<Result<protocol::DownloadModel::Reply>> download_model(protocol::DownloadModel request, Environment env,
                                                            OnProgress on_progress, std::stop_token stop);

}  // namespace subagentd::setup
