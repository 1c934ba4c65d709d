#include "config/model_facts.hpp"

#include <charconv>

namespace subagentd {
namespace {

Parsed<double> dollars(const Yaml& entry) {
  auto digits = std::string_view(entry.scalar);
  if (digits.starts_with('$')) digits.remove_prefix(1);
  double amount = -1;
  const auto* end = std::from_chars(digits.begin(), digits.end(), amount).ptr;
  if (end == digits.end() && amount >= 0 && amount <= 1e9) return amount;
  return entry.problem("must be the dollars that a million tokens cost, such as 2.5.");
}

Parsed<Price> read_price(const Yaml& map) {
  Price price;
  std::optional<double> input;
  std::optional<double> output;
  const auto read = for_each_entry(map, [&](const Yaml& entry) {
    return entry.key_among(names("input", "output", "cached", "cache_write")).and_then([&](std::string_view key) {
      auto& target = key == "input"    ? input
                     : key == "output" ? output
                     : key == "cached" ? price.cached
                                       : price.cache_write;
      return assign(target, dollars(entry));
    });
  });
  if (!read) return tl::unexpected(read.error());
  if (!input || !output) return map.problem("needs both input and output, such as {input: 3, output: 15}.");
  price.input = *input;
  price.output = *output;
  return price;
}

}  // namespace

ModelFacts ModelFacts::or_else(const ModelFacts& other) const {
  return {context_window ? context_window : other.context_window, max_output ? max_output : other.max_output,
          price ? price : other.price};
}

Parsed<void> read_fact(std::string_view name, const Yaml& entry, ModelFacts& facts) {
  if (name == "price") return assign(facts.price, read_price(entry));
  if (name == "max_output") return assign(facts.max_output, entry.whole_number(1, 1'000'000'000));
  return assign(facts.context_window, entry.whole_number(256, 1'000'000'000));
}

}  // namespace subagentd
