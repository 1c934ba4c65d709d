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

enum class Remember : std::uint8_t { session, workspace };
constexpr auto names_of(Remember) { return names("session", "workspace"); }

/// What an agent's file says of a tool. `available` leaves the decision to the settings and the mode.
enum class ToolAccess : std::uint8_t { deny, ask, allow, available };
constexpr auto names_of(ToolAccess) { return names("deny", "ask", "allow", "default"); }

enum class Isolation : std::uint8_t { worktree };
constexpr auto names_of(Isolation) { return names("worktree"); }

/// Covers a turn and all that it delegates, and is checked before every model request.
struct Budget {
  std::optional<std::int64_t> tokens;
  std::optional<double> usd;
  std::optional<std::int64_t> seconds;
  std::optional<std::int64_t> steps;

  static void fields(auto& self, auto&& field) {
    field("tokens", self.tokens);
    field("usd", self.usd);
    field("seconds", self.seconds);
    field("steps", self.steps);
  }
};

/// Something in a workspace's own files that counts only once the user has trusted it.
struct Grant {
  std::string file;
  std::string text;

  bool operator==(const Grant&) const = default;

  static void fields(auto& self, auto&& field) {
    field("file", self.file);
    field("text", self.text);
  }
};

struct Image {
  std::string media_type;
  std::string data;

  bool operator==(const Image&) const = default;

  static void fields(auto& self, auto&& field) {
    field("mediaType", self.media_type, "image/png, image/jpeg, image/gif or image/webp.");
    field("data", self.data, "Base64.");
  }
};

/// Something that the user points at. With no text, the agent reads it if it needs to, as its rules allow.
struct Attachment {
  std::string path;
  std::optional<std::string> text;
  std::optional<Image> image;

  bool operator==(const Attachment&) const = default;

  static void fields(auto& self, auto&& field) {
    field("path", self.path, "A path or a URI; a range such as :10-20 may follow.");
    field("text", self.text, "Its content, such as a selection or an unsaved buffer.");
    field("image", self.image);
  }
};

using Attachments = std::optional<std::vector<Attachment>>;

using Variables = std::map<std::string, std::string, std::less<>>;

}  // namespace subagentd::protocol
