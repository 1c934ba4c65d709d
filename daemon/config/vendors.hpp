#pragma once

#include "config/providers.hpp"

namespace subagentd {

/// A provider that needs no settings: its name, or its key variable alone, says how to reach it.
struct Vendor {
  std::string_view name;
  Api api;
  std::string_view base_url;
  std::string_view base_url_variable;
  std::array<std::string_view, 2> key_variables;  ///< The first that is set counts. None if it needs no key.
  std::string_view default_model;
  std::string_view id_prefix;  ///< What the ids of its own models begin with.

  /// Empty if none is set.
  std::string_view key_variable_in(const Environment& env) const;

  /// Gives `provider` this vendor's address and key, or those that its variables name.
  Result<void> locate(ProviderSettings& provider, const Environment& env) const;
};

/// The provider of the models that have been downloaded.
inline constexpr std::string_view own_vendor = "llama.cpp";

/// In the order that their keys are looked for.
std::span<const Vendor> vendors();
const Vendor* vendor_named(std::string_view name);
const Vendor* vendor_at(std::string_view base_url);

}  // namespace subagentd
