#include "model/sending.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/ids.hpp"
#include "config/vendors.hpp"
#include "model/setback.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::string_view image_left_out = "\n[An image was left out: this model cannot take it.]";
constexpr std::size_t max_call_id_bytes = 40;
constexpr std::chrono::seconds own_server_patience = std::chrono::minutes(30);

void mix(std::uint64_t& hash, std::string_view bytes) { hash = (hash * 0x100000001B3) ^ stable_hash(bytes); }

void mix(std::uint64_t& hash, const Message& message) {
  mix(hash, message.text);
  for (const auto& image : message.images) mix(hash, image.data);
  for (const auto& [call, result, failed, image] : message.calls) {
    mix(hash, call.id);
    mix(hash, call.arguments);
    if (result) mix(hash, *result);
    if (image) mix(hash, image->data);
  }
}

bool has_images(const Message& message) {
  return !message.images.empty() ||
         std::ranges::any_of(message.calls, [](auto& each) { return each.image.has_value(); });
}

bool is_acceptable_everywhere(std::string_view id) {
  const auto is_plain = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte == '-'; };
  return !id.empty() && id.size() <= max_call_id_bytes && std::ranges::all_of(id, is_plain);
}

}  // namespace

Sending::Sending(const ModelRequest& asked, const Model& to, Quirks quirks)
    : request(asked), model(to), quirks_(quirks), source_(fmt::format("{} {}", name_of(to.provider.api), to.name())) {
  history_.reserve(request.history.size());
  for (const auto& message : request.history) {
    if (text::trim(message.text).empty() && message.calls.empty() && message.images.empty()) continue;
    history_.push_back({has(Quirk::no_images) && has_images(message) ? without_images(message) : message});
  }
  find_kept();
  choose_call_ids();
}

const Message& Sending::without_images(const Message& message) {
  auto& copy = rewritten_.emplace_back(message);
  if (!std::exchange(copy.images, {}).empty()) copy.text += image_left_out;
  for (auto& each : copy.calls) {
    if (std::exchange(each.image, std::nullopt)) each.result = each.result.value_or("").append(image_left_out);
  }
  return copy;
}

/// Claude refuses a thinking block unless all that precedes it is as it was, and compaction or another agent changes
/// that. So each reply is stored with a hash of its request, and replayed only after the same.
void Sending::find_kept() {
  const bool is_bound = model.provider.api == Api::anthropic || mentions(model.id, "claude");
  if (is_bound && !has(Quirk::needs_reasoning)) prefix_ = fixed_part_hash(request);

  std::vector<Json> envelopes(history_.size());
  std::size_t first_usable = has(Quirk::stale_reasoning) ? history_.size() : 0;
  for (std::size_t at = first_usable; at < history_.size(); ++at) {
    const auto& stored = history_[at].message.provider_data;
    if (!stored || stored->source != source_) continue;
    auto document = JsonDocument::parse(stored->data.text, JsonDocument::Source::ours);
    if (document) envelopes[at] = documents_.emplace_back(std::move(*document)).root();
    if (envelopes[at]["afresh"].exists()) first_usable = at;
  }
  for (std::size_t at = 0; at < history_.size(); ++at) {
    const bool fits = !prefix_ || envelopes[at]["prefix"].string() == fmt::format("{:x}", *prefix_);
    if (at >= first_usable && fits) history_[at].kept = envelopes[at]["kept"];
    if (!prefix_) continue;
    mix(*prefix_, history_[at].message);
    mix(*prefix_, history_[at].kept.exists() ? "replayed" : "");
  }
}

/// Some servers of the older API put meaning into their ids, and use them again in each reply.
void Sending::choose_call_ids() {
  const bool is_strict = model.provider.api != Api::openai_chat || has(Quirk::distinct_ids);
  std::unordered_set<std::string_view> used;
  for (auto& entry : history_) {
    for (const auto& each : entry.message.calls) {
      const auto& theirs = each.call.provider_id;
      const bool will_do = !is_strict || (is_acceptable_everywhere(theirs) && used.insert(theirs).second);
      entry.call_ids.emplace_back(will_do ? theirs : each.call.id);
    }
  }
}

std::string Sending::effort() const { return has(Quirk::no_effort) ? "" : text::lower(request.effort); }

HttpRequest Sending::post(std::string_view path, RawJson body) const {
  auto http = request_to(model, path, request.env);
  http.headers.emplace_back("Content-Type: application/json");
  if (model.provider.api == Api::openai_chat) http.headers.emplace_back("Accept: text/event-stream");
  body.text.shrink_to_fit();  // It is held until the reply ends.
  http.body = std::move(body.text);
  // llama.cpp says nothing while it reads a prompt, which on a CPU can take many minutes.
  http.idle_limit = model.provider.runs_here ? std::max(request.idle_limit, own_server_patience) : request.idle_limit;
  return http;
}

std::optional<protocol::ProviderData> Sending::envelope(const std::optional<RawJson>& kept) const {
  if (!kept && !has(Quirk::stale_reasoning)) return std::nullopt;
  auto data = json_object([&](JsonWriter& out) {
    if (has(Quirk::stale_reasoning)) out.member("afresh", true);  // So that what was refused is not sent again.
    out.member("kept", kept);
    if (prefix_) out.member("prefix", fmt::format("{:x}", *prefix_));
  });
  return protocol::ProviderData{source_, std::move(data)};
}

std::uint64_t fixed_part_hash(const ModelRequest& request) {
  auto hash = stable_hash(request.system);
  for (const auto* tool : request.tools) {
    mix(hash, tool->name);
    mix(hash, tool->description);
    mix(hash, tool->parameters.text);
  }
  return hash;
}

HttpRequest request_to(const Model& model, std::string_view path, const Environment& env) {
  HttpRequest http{.url = model.provider.base_url + std::string(path), .env = env, .socket = model.socket};
  if (!model.key.empty()) http.headers.push_back("Authorization: Bearer " + model.key);
  if (model.provider.api != Api::anthropic) return http;
  // As in Anthropic's SDKs, and only where its key goes. A key that spans workspaces needs one named here.
  auto custom = model.provider.api_key_env.starts_with("ANTHROPIC_") ? env["ANTHROPIC_CUSTOM_HEADERS"] : "";
  while (!custom.empty()) {
    const auto line = text::trim(text::take_until(custom, '\n'));
    if (line.find(':') != line.npos && line.find('\r') == line.npos) http.headers.emplace_back(line);
  }
  // Servers that imitate Anthropic's may know only its first version, and its first header for the key.
  const bool is_the_original = vendor_at(model.provider.base_url) == vendor_named("anthropic");
  http.headers.emplace_back(is_the_original ? "anthropic-version: 2026-10-21" : "anthropic-version: 2023-06-01");
  if (!is_the_original && !model.key.empty()) http.headers.push_back("x-api-key: " + model.key);
  return http;
}

}  // namespace subagentd
