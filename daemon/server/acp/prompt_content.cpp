#include <algorithm>
#include <charconv>

#include "protocol/text.hpp"
#include "server/acp/content.hpp"

namespace subagentd::acp {
namespace {

using namespace protocol;

constexpr std::string_view file_scheme = "file://";
/// Of base64. A picture that a provider refuses would be in the history, and fail every later turn too.
constexpr std::size_t max_image_bytes = 5 << 20;
constexpr std::array<std::string_view, 4> image_types{"image/png", "image/jpeg", "image/gif", "image/webp"};

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped =
        text[0] == '%' && text.size() > 2 && std::from_chars(&text[1], &text[1] + 2, byte, 16).ptr == &text[1] + 2;
    decoded += escaped ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

/// A file URI as the path that the tools take, with the lines of a selection (#L10:20, #L10-L20) as ":10-20".
/// Any other URI stays as it is.
std::string path_of(std::string_view uri) {
  if (!uri.starts_with(file_scheme)) return std::string(uri);
  uri.remove_prefix(std::min(uri.find('/', file_scheme.size()), uri.size()));
  const auto mark = uri.rfind("#L");
  const auto lines = mark == std::string_view::npos ? "" : uri.substr(mark + 2);
  if (lines.empty() || lines.find_first_not_of("0123456789:-L") != std::string_view::npos) return percent_decoded(uri);
  const auto file = uri.substr(0, std::min(mark, uri.find('?')));
  return fmt::format("{}:{}", percent_decoded(file), text::replace_all(text::replace_all(lines, "L", ""), ":", "-"));
}

bool is_alphanumeric_or(unsigned char byte, std::string_view others) {
  return std::isalnum(byte) != 0 || others.find(static_cast<char>(byte)) != std::string_view::npos;
}

std::string uri_of(std::string_view path) {
  if (!path.starts_with('/')) return std::string(path);
  std::string uri(file_scheme);
  for (const unsigned char byte : path) {
    uri += is_alphanumeric_or(byte, "/-._~:") ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Result<Attachment> read_image(std::string_view uri, std::string_view type, std::string_view data) {
  if (!is_among(image_types, type)) {
    return failure(ErrorCode::invalid_params, "An image of type \"{}\" cannot be read. Send one of {}.",
                   text::summary(type, 40), text::join(image_types));
  }
  if (data.size() > max_image_bytes) {
    return failure(ErrorCode::invalid_params, "An image may take {} MiB as base64. Send a smaller one.",
                   max_image_bytes >> 20);
  }
  if (data.empty() || !std::ranges::all_of(data, [](unsigned char byte) { return is_alphanumeric_or(byte, "+/="); })) {
    return failure(ErrorCode::invalid_params, "An image's data must be base64.");
  }
  // The path is shown to the model as text, which a data URI must not be.
  return Attachment{.path = uri.empty() || uri.starts_with("data:") ? "image" : path_of(uri),
                    .image = Image{std::string(type), std::string(data)}};
}

Result<Attachment> read_attachment(Json block) {
  const auto type = block["type"].string();
  const auto source = type == "resource" ? block["resource"] : block;
  const auto uri = source["uri"].string();
  const auto media_type = source["mimeType"].string();
  if (type == "image") return read_image(uri, media_type, source["data"].string());
  if ((type != "resource" && type != "resource_link") || uri.empty()) {
    return failure(ErrorCode::invalid_params,
                   "This block of type \"{}\" cannot be read. Send text, an image, or a resource or link with a uri.",
                   text::summary(type, 40));
  }
  if (source["blob"].exists() && is_among(image_types, media_type))
    return read_image(uri, media_type, source["blob"].string());
  Attachment attachment{path_of(uri)};
  if (source["text"].is(Json::Kind::string)) attachment.text = source["text"].string();
  return attachment;
}

/// Adds `more` after `gap`, unless there is white space on either side already.
void append_apart(std::string& text, char gap, std::string_view more) {
  const auto is_space = [](unsigned char byte) { return std::isspace(byte) != 0; };
  if (!text.empty() && !more.empty() && !is_space(text.back()) && !is_space(more.front())) text += gap;
  text += more;
}

RawJson attachment_block(const Attachment& attachment) {
  return json_object([&](JsonWriter& out) {
    if (attachment.image) {
      out.member("type", "image");
      out.member("mimeType", attachment.image->media_type);
      out.member("data", attachment.image->data);
    } else if (attachment.text) {
      out.member("type", "resource");
      out.object("resource", [&] {
        out.member("uri", uri_of(attachment.path));
        out.member("text", attachment.text);
      });
    } else {
      out.member("type", "resource_link");
      out.member("uri", uri_of(attachment.path));
      out.member("name", attachment.path.substr(attachment.path.rfind('/') + 1));
    }
  });
}

}  // namespace

Result<Prompt> read_prompt(Json blocks) {
  if (!blocks.is(Json::Kind::array)) {
    return failure(ErrorCode::invalid_params, "\"prompt\" must be an array of content blocks.");
  }
  Prompt prompt;
  // An editor cuts a sentence into blocks at each mention of a file, so one between two texts leaves its path there.
  std::string mentions;
  for (const auto block : blocks.items()) {
    if (block["type"].string() == "text" && block["text"].is(Json::Kind::string)) {
      if (!prompt.text.empty()) append_apart(prompt.text, ' ', mentions);
      append_apart(prompt.text, mentions.empty() ? '\n' : ' ', block["text"].string());
      mentions.clear();
      continue;
    }
    auto attachment = read_attachment(block);
    if (!attachment) return failure(attachment.error());
    append_apart(mentions, ' ', attachment->path);
    if (!prompt.attachments) prompt.attachments.emplace();
    prompt.attachments->push_back(std::move(*attachment));
  }
  if (prompt.text.starts_with('/')) append_apart(prompt.text, ' ', mentions);  // They are among its arguments.
  return prompt;
}

std::vector<RawJson> blocks_of(const Prompt& prompt) {
  std::vector<RawJson> blocks;
  if (!prompt.text.empty()) blocks.push_back(text_block(prompt.text));
  if (prompt.attachments) std::ranges::transform(*prompt.attachments, std::back_inserter(blocks), attachment_block);
  return blocks;
}

RawJson text_block(std::string_view text) {
  return json_object([&](JsonWriter& out) {
    out.member("type", "text");
    out.member("text", text);
  });
}

}  // namespace subagentd::acp
