#pragma once

#include "engine/services.hpp"
#include "protocol/messages/setup_methods.hpp"

namespace subagentd::setup {

Task<Result<protocol::SurveySetup::Reply>> survey(Services& services, std::string workspace, Environment env);

}  // namespace subagentd::setup
