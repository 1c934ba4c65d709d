#pragma once

#include <cstdint>

#include "protocol/json/traits.hpp"

/// What a user chooses for a session or a turn.
namespace subagentd::protocol {

/// Narrowest first, so that the narrower of two is their minimum.
enum class Mode : std::uint8_t { read_only, ask, edit, automatic };
constexpr auto names_of(Mode) { return names("read-only", "ask", "edit", "auto"); }

/// What becomes of an approval or a question: it waits for a client, or it is refused at once.
enum class OnAsk : std::uint8_t { wait, deny };
constexpr auto names_of(OnAsk) { return names("wait", "deny"); }

enum class Answer : std::uint8_t { allow, deny };
constexpr auto names_of(Answer) { return names("allow", "deny"); }

enum class Remember : std::uint8_t { session };
constexpr auto names_of(Remember) { return names("session"); }

/// Something that the user points at. With no text, the agent reads it if it needs to, as its rules allow.
struct Attachment {
  std::string path;
  std::optional<std::string> text;

  bool operator==(const Attachment&) const = default;

  static void fields(auto& self, auto&& field) {
    field("path", self.path, "A path or a URI; a range such as :10-20 may follow.");
    field("text", self.text, "Its content, such as a selection or an unsaved buffer.");
  }
};

using Attachments = std::optional<std::vector<Attachment>>;

using Variables = std::map<std::string, std::string, std::less<>>;

}  // namespace subagentd::protocol
