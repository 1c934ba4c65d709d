#pragma once

#include <bitset>

#include "model/model.hpp"

namespace subagentd {

/// A way in which a server or a model wants its requests to differ from the plain form of its API.
enum class Quirk : std::uint8_t {
  stale_reasoning,      ///< It cannot use the reasoning in this history.
  needs_signatures,     ///< Calls need a thought signature, another model's too.
  needs_reasoning,      ///< Assistant messages need their reasoning, even if there is none.
  no_reasoning_replay,  ///< It sends reasoning and does not take it back.
  no_effort_with_tools,
  thinking_budget,  ///< It takes a number of tokens to think in, not an effort.
  always_thinks,    ///< So the least effort stands in for none.
  no_summary,
  no_effort,
  no_thinking,
  no_stream_options,
  no_cache_marks,
  distinct_ids,
  completion_limit,  ///< max_tokens is called max_completion_tokens.
  short_output,
  plain_schemas,
  no_images,
};

class Quirks {
 public:
  bool has(Quirk quirk) const { return bits_.test(static_cast<std::size_t>(quirk)); }
  Quirks with(Quirk quirk, bool on = true) const {
    return Quirks(Bits(bits_).set(static_cast<std::size_t>(quirk), on));
  }
  Quirks operator|(Quirks other) const { return Quirks(bits_ | other.bits_); }

  Quirks() = default;
  bool operator==(const Quirks&) const = default;

 private:
  using Bits = std::bitset<32>;
  explicit Quirks(Bits bits) : bits_(bits) {}
  Bits bits_;
};

/// Those that its vendor or its id gives away. The rest are learnt from refusals.
Quirks known_quirks(const Model& model);

/// A quirk to try when a refusal mentions one of some phrases.
struct Remedy {
  Quirk quirk;
  std::string_view phrases;
  std::string_view loss;  ///< What the user is told, if something is given up.
};

/// The most particular first.
std::span<const Remedy> remedies();

}  // namespace subagentd
