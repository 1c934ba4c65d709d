#pragma once

#include <optional>

#include "config/yaml.hpp"

namespace subagentd {

/// In US dollars for a million tokens.
struct Price {
  double input = 0;
  double output = 0;
  std::optional<double> cached;       ///< Input that is read from the cache. If absent, as `input`.
  std::optional<double> cache_write;  ///< Input that is written to it. If absent, as `input`.

  /// Some vendors charge a multiple for the whole of a request whose input is over so many tokens.
  struct Surcharge {
    std::int64_t above = 0;
    double input = 1;
    double output = 1;
  } surcharge;
};

/// What one source knows of a model. What it does not know is absent, never zero.
struct ModelFacts {
  std::optional<std::int64_t> context_window;
  std::optional<std::int64_t> max_output;
  std::optional<Price> price;

  /// These facts, and where one is absent, that of `other`.
  ModelFacts or_else(const ModelFacts& other) const;
};

inline constexpr auto fact_names = names("context_window", "max_output", "price");

/// Reads the fact `name`, one of the above.
Parsed<void> read_fact(std::string_view name, const Yaml& entry, ModelFacts& facts);

}  // namespace subagentd
