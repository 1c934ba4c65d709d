#include "model/model.hpp"

#include "base/ids.hpp"
#include "model/listing.hpp"
#include "model/prices.hpp"

namespace subagentd {

std::string Model::account() const {
  return fmt::format("{} {:x}", provider.runs_here ? provider.vendor : provider.base_url, stable_hash(key));
}

ModelFacts Model::facts() const {
  return set_facts.or_else(listing ? listing->facts_of(id) : ModelFacts()).or_else(known_facts(id));
}

}  // namespace subagentd
