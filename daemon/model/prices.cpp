#include "model/prices.hpp"

#include <algorithm>

namespace subagentd {
namespace {

struct KnownModel {
  std::string_view id;
  std::int64_t context_window;
  Price price;
};

constexpr auto as_input = std::nullopt;
constexpr Price::Surcharge openai_long{272'000, 2, 1.5};

/// The vendors' list prices in January 2027. Where the price depends on the hour, the highest. A window is what the
/// input may fill.
constexpr std::array known_models{
    KnownModel{"claude-fable-5-2", 1'000'000, Price{8, 40, 0.2, 10}},
    KnownModel{"claude-fable-5-1", 1'000'000, Price{10, 50, 0.25, 12.5}},
    KnownModel{"claude-opus-5-5", 1'000'000, Price{4, 20, 0.2, 5}},
    KnownModel{"claude-opus-5", 1'000'000, Price{5, 25, 0.5, 6.25}},
    KnownModel{"claude-opus-4-8", 1'000'000, Price{5, 25, 0.5, 6.25}},
    KnownModel{"claude-opus-4-7", 1'000'000, Price{5, 25, 0.5, 6.25}},
    KnownModel{"claude-opus-4-6", 1'000'000, Price{5, 25, 0.5, 6.25}},
    KnownModel{"claude-opus-4-5", 200'000, Price{5, 25, 0.5, 6.25}},
    KnownModel{"claude-sonnet-5-5", 1'000'000, Price{2, 10, 0.1, 2.5}},
    KnownModel{"claude-sonnet-5", 1'000'000, Price{2, 10, 0.2, 2.5}},
    KnownModel{"claude-sonnet-4-6", 1'000'000, Price{3, 15, 0.3, 3.75}},
    KnownModel{"claude-sonnet-4-5", 200'000, Price{3, 15, 0.3, 3.75, {200'000, 2, 1.5}}},
    KnownModel{"claude-haiku-5-5", 1'000'000, Price{0.1, 0.5, 0.01, 0.125, {100'000, 5, 5}}},
    KnownModel{"claude-haiku-4-5", 200'000, Price{1, 5, 0.1, 1.25}},
    KnownModel{"gpt-6.3-astra", 922'000, Price{8, 40, 0.4, 10, openai_long}},
    KnownModel{"gpt-6.2-astra", 922'000, Price{8, 40, 0.4, 10, openai_long}},
    KnownModel{"gpt-6.2-sol", 922'000, Price{2, 10, 0.1, 2.5, openai_long}},
    KnownModel{"gpt-6.1-terra", 922'000, Price{1, 5, 0.05, 1.25, openai_long}},
    KnownModel{"gpt-6.1-sol", 922'000, Price{2, 10, 0.1, 2.5, openai_long}},
    KnownModel{"gpt-6-astra", 922'000, Price{10, 50, 1, 12.5, openai_long}},
    KnownModel{"gpt-6-sol", 922'000, Price{2, 10, 0.2, 2.5, openai_long}},
    KnownModel{"gpt-6-luna", 922'000, Price{0.1, 0.5, 0.01, 0.125, openai_long}},
    KnownModel{"gpt-5.6-sol", 922'000, Price{4, 20, 0.4, 5, openai_long}},
    KnownModel{"gpt-5.6-terra", 922'000, Price{2, 12, 0.2, 2.5, openai_long}},
    KnownModel{"gpt-5.6-luna", 922'000, Price{0.2, 1.2, 0.02, 0.25, openai_long}},
    KnownModel{"gpt-5.5", 872'000, Price{5, 30, 0.5, as_input, openai_long}},
    KnownModel{"gpt-5.4", 922'000, Price{2.5, 15, 0.25, as_input, openai_long}},
    KnownModel{"gpt-5.4-mini", 272'000, Price{0.75, 4.5, 0.075, as_input}},
    KnownModel{"gpt-5", 272'000, Price{1.25, 10, 0.125, as_input}},
    KnownModel{"gpt-5-mini", 272'000, Price{0.25, 2, 0.025, as_input}},
    KnownModel{"gpt-4.1", 1'000'000, Price{2, 8, 0.5, as_input}},
    KnownModel{"gpt-4o", 128'000, Price{2.5, 10, 1.25, as_input}},
    KnownModel{"gpt-4o-mini", 128'000, Price{0.15, 0.6, 0.075, as_input}},
    KnownModel{"gemini-3.8-flash", 1'000'000, Price{1.5, 7.5, 0.15, as_input}},
    KnownModel{"gemini-3.5-flash", 1'000'000, Price{1.5, 9, 0.15, as_input}},
    KnownModel{"gemini-2.5-flash", 1'048'576, Price{0.3, 2.5, 0.03, as_input}},
    KnownModel{"deepseek-v4-pro", 1'000'000, Price{1.32, 3.96, 0.044, as_input}},
    KnownModel{"deepseek-v4-flash", 1'000'000, Price{0.3, 1.2, 0.006, as_input}},
    KnownModel{"deepseek-flash", 1'000'000, Price{0.3, 1.2, 0.006, as_input}},
};

/// Vendors name a snapshot by adding -20251001 or -2025-10-01.
bool names_model(std::string_view id, std::string_view known) {
  if (!id.starts_with(known)) return false;
  const auto rest = id.substr(known.size());
  return rest.empty() || (rest.starts_with("-20") && rest.find_first_not_of("-0123456789") == rest.npos);
}

}  // namespace

ModelFacts known_facts(std::string_view id) {
  const auto* known = std::ranges::find_if(known_models, [&](const auto& each) { return names_model(id, each.id); });
  if (known == known_models.end()) return {};
  return {.context_window = known->context_window, .price = known->price};
}

std::vector<std::string_view> known_ids(std::string_view prefix) {
  std::vector<std::string_view> ids;
  for (const auto& known : known_models) {
    if (known.id.starts_with(prefix)) ids.push_back(known.id);
  }
  return ids;
}

double cost_usd(const ModelReply& reply, const Price& price) {
  const auto& usage = reply.usage;
  const auto at = [](std::int64_t tokens, double rate) { return static_cast<double>(tokens) * rate / 1e6; };
  const auto fresh = std::max<std::int64_t>(usage.input_tokens - usage.cached_tokens - reply.cache_write_tokens, 0);
  const auto input = at(fresh, price.input) + at(usage.cached_tokens, price.cached.value_or(price.input)) +
                     at(reply.cache_write_tokens, price.cache_write.value_or(price.input));
  const auto factors = usage.input_tokens > price.surcharge.above ? price.surcharge : Price::Surcharge();
  return (input * factors.input) + (at(usage.output_tokens, price.output) * factors.output);
}

}  // namespace subagentd
