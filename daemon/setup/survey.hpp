#pragma once

#include "model/directory.hpp"
#include "protocol/messages/setup_methods.hpp"

namespace subagentd::setup {

Task<protocol::SurveySetup::Reply> survey(ModelDirectory& directory, ModelSettings settings, Environment env);

}  // namespace subagentd::setup
