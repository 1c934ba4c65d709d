#pragma once

#include "model/listing.hpp"

namespace subagentd {

/// A default model for settings that name none.
struct Discovery {
  ProviderSettings provider;
  std::string id;  ///< Empty if the provider has several, and none is the obvious one.
  std::string announcement;
};

/// Looks at the one provider of the settings. If they have none: at the vendors' key variables, at the usual
/// ports of this machine, and then at the models that have been downloaded.
Task<std::optional<Discovery>> discover(Listings& listings, const ModelSettings& settings, const Environment& env);

}  // namespace subagentd
