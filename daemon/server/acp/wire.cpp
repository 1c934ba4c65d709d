#include "server/acp/wire.hpp"

#include <charconv>
#include <ctime>

#include "protocol/text.hpp"

namespace subagentd::acp {
namespace {

using namespace protocol;

constexpr std::string_view file_scheme = "file://";
constexpr auto resource_not_found = static_cast<ErrorCode>(-32002);

/// A file URI as the path that the tools take; any other as it is.
std::string path_of(std::string_view uri) {
  if (!uri.starts_with(file_scheme)) return std::string(uri);
  uri.remove_prefix(std::min(uri.find('/', file_scheme.size()), uri.size()));
  std::string path;
  for (; !uri.empty(); uri.remove_prefix(1)) {
    unsigned char byte = 0;
    const bool escaped =
        uri[0] == '%' && uri.size() > 2 && std::from_chars(&uri[1], &uri[1] + 2, byte, 16).ptr == &uri[1] + 2;
    path += escaped ? static_cast<char>(byte) : uri[0];
    if (escaped) uri.remove_prefix(2);
  }
  return path;
}

std::string uri_of(std::string_view path) {
  if (!path.starts_with('/')) return std::string(path);
  std::string uri(file_scheme);
  for (const unsigned char byte : path) {
    const bool plain =
        std::isalnum(byte) != 0 || std::string_view("/-._~#:").find(static_cast<char>(byte)) != std::string_view::npos;
    uri += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

struct Hunk {
  std::string old_text;
  std::string new_text;
};

std::vector<Hunk> hunks_of(std::string_view diff) {
  std::vector<Hunk> hunks;
  char last_mark = ' ';
  while (!diff.empty()) {
    const auto line = text::take_until(diff, '\n');
    if (line.starts_with("@@")) hunks.emplace_back();
    if (hunks.empty() || line.empty() || line.starts_with("@@")) continue;
    const auto add = [&](std::string& side, char other_mark) {
      if (line[0] != '\\' && line[0] != other_mark) side.append(line.substr(1)).append("\n");
      if (line.starts_with("\\ No newline") && last_mark != other_mark && !side.empty()) side.pop_back();
    };
    add(hunks.back().old_text, '+');
    add(hunks.back().new_text, '-');
    last_mark = line[0];
  }
  return hunks;
}

}  // namespace

Capabilities Capabilities::from(Json client_capabilities) {
  const auto has = [](Json capability) { return capability.is(Json::Kind::object); };
  return {.subagents = has(client_capabilities["subagents"]),
          .notices = has(client_capabilities["session"]["notices"]),
          .forms = has(client_capabilities["elicitation"]["form"])};
}

Result<Prompt> read_prompt(Json blocks) {
  if (!blocks.is(Json::Kind::array))
    return failure(ErrorCode::invalid_params, "\"prompt\" must be an array of content blocks.");
  Prompt prompt;
  const auto attach = [&](Json uri, Json content) {
    if (!prompt.attachments) prompt.attachments.emplace();
    auto& attachment = prompt.attachments->emplace_back(Attachment{path_of(uri.string())});
    if (content.is(Json::Kind::string)) attachment.text = content.string();
    // Editors cut a sentence into blocks at each mention of a file, so the name takes its place again.
    if (!prompt.text.empty() && prompt.text.ends_with(' ')) prompt.text += attachment.path;
  };
  bool after_text = false;
  for (const auto block : blocks.items()) {
    const auto type = block["type"].string();
    if (type == "text" && block["text"].is(Json::Kind::string)) {
      prompt.text.append(after_text ? "\n" : "").append(block["text"].string());
    } else if (type == "resource_link" && !block["uri"].string().empty()) {
      attach(block["uri"], {});
    } else if (type == "resource" && !block["resource"]["uri"].string().empty()) {
      attach(block["resource"]["uri"], block["resource"]["text"]);
    } else {
      return failure(ErrorCode::invalid_params,
                     "A block of type \"{}\" cannot be read. Send text, a resource_link with a uri, or a resource.",
                     text::summary(type, 40));
    }
    after_text = type == "text";
  }
  return prompt;
}

void write_text_block(JsonWriter& out, std::string_view text) {
  out.object([&] {
    out.member("type", "text");
    out.member("text", text);
  });
}

void write_attachment_block(JsonWriter& out, const Attachment& attachment) {
  out.object([&] {
    out.member("type", attachment.text ? "resource" : "resource_link");
    if (attachment.text) {
      out.object("resource", [&] {
        out.member("uri", uri_of(attachment.path));
        out.member("text", attachment.text);
      });
    } else {
      out.member("uri", uri_of(attachment.path));
      out.member("name", attachment.path.substr(attachment.path.rfind('/') + 1));
    }
  });
}

void write_text_content(JsonWriter& out, std::string_view text) {
  out.object([&] {
    out.member("type", "content");
    out.key("content");
    write_text_block(out, text);
  });
}

void write_session_content(JsonWriter& out, std::string_view session_id) {
  out.object([&] {
    out.member("type", "session");
    out.member("sessionId", session_id);
  });
}

void write_diff_content(JsonWriter& out, std::string_view path, std::string_view unified_diff) {
  const bool is_new_file = unified_diff.starts_with("--- /dev/null\n");
  for (const auto& hunk : hunks_of(unified_diff)) {
    out.object([&] {
      out.member("type", "diff");
      out.member("path", path);
      if (!is_new_file) out.member("oldText", hunk.old_text);
      out.member("newText", hunk.new_text);
    });
  }
  if (const auto cut = unified_diff.rfind("\n\\ The diff is cut"); cut != std::string_view::npos) {
    write_text_content(out, unified_diff.substr(cut + 3));
  }
}

std::string fenced(std::string_view text) {
  std::size_t longest_run = 2;
  std::size_t run = 0;
  for (const char byte : text) {
    run = byte == '`' ? run + 1 : 0;
    longest_run = std::max(longest_run, run);
  }
  return fmt::format("{0}\n{1}{2}{0}", std::string(longest_run + 1, '`'), text, text.ends_with('\n') ? "" : "\n");
}

std::string_view kind_name(ToolKind kind) { return kind == ToolKind::delegate ? "think" : name_of(kind); }

std::optional<std::string_view> stop_reason(const TurnResult& result) {
  const auto code = result.error.value_or(Error()).code;
  if (result.status == TurnStatus::completed) return "end_turn";
  if (result.status == TurnStatus::cancelled) return "cancelled";
  if (result.status == TurnStatus::limit_reached)
    return code == ErrorCode::token_limit ? "max_tokens" : "max_turn_requests";
  if (code == ErrorCode::content_filtered) return "refusal";
  return std::nullopt;
}

Error acp_error(Error error) {
  if (error.code == ErrorCode::not_found) error.code = resource_not_found;
  if (error.code == ErrorCode::bad_workspace) error.code = ErrorCode::invalid_params;
  return error;
}

std::string iso_time(std::int64_t time_ms) {
  const std::time_t seconds = time_ms / 1000;
  std::tm utc{};
  gmtime_r(&seconds, &utc);
  std::array<char, 32> text{};
  const auto length = std::strftime(text.data(), text.size(), "%FT%T", &utc);
  return fmt::format("{}.{:03}Z", std::string_view(text.data(), length), time_ms % 1000);
}

}  // namespace subagentd::acp
