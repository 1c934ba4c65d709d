#include "model/listing.hpp"

#include <algorithm>
#include <charconv>

#include "model/model_files.hpp"
#include "model/sending.hpp"
#include "model/setback.hpp"
#include "protocol/json/codec.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_answer_bytes = 8 << 20;
/// Ollama sets memory aside for the whole window, and a model's trained size can take more than the machine has.
constexpr std::int64_t usual_ollama_window = 32'768;

Task<Result<JsonDocument>> ask(HttpClient& http, HttpRequest request, std::stop_token stop) {
  // Whatever else is on a port may answer slowly, and for ever.
  const auto patience = request.url.starts_with("https:") ? 5000ms : 1500ms;
  NestedStop waiting(stop);
  loop::Timer deadline;
  deadline.start(patience, [&] { waiting.request(); });
  const auto response = http.send(std::move(request));
  const auto body = co_await response->read_all(max_answer_bytes, waiting.token());
  if (!body || response->status() != 200) co_return failure(ErrorCode::provider_failed, "It did not answer.");
  co_return JsonDocument::parse(*body);
}

std::optional<std::int64_t> first_size(std::initializer_list<Json> candidates) {
  for (const auto each : candidates) {
    if (each.integer() > 0) return each.integer();
  }
  return std::nullopt;
}

/// From dollars a token, as text. A negative one means that it varies.
std::optional<double> per_million(Json price) {
  double dollars = -1;
  std::from_chars(price.string().begin(), price.string().end(), dollars);
  return dollars >= 0 && dollars < 1000 ? std::optional(dollars * 1e6) : std::nullopt;
}

/// By the names of llama.cpp, vLLM, Anthropic, OpenRouter and Groq.
ModelFacts facts_in(Json model) {
  ModelFacts facts{first_size({model["meta"]["n_ctx"], model["max_model_len"], model["max_input_tokens"],
                               model["context_length"], model["context_window"]}),
                   first_size({model["max_tokens"]})};
  const auto pricing = model["pricing"];
  const auto input = per_million(pricing["prompt"]);
  const auto output = per_million(pricing["completion"]);
  if (input && output) {
    facts.price = {*input, *output, per_million(pricing["input_cache_read"]),
                   per_million(pricing["input_cache_write"])};
  }
  return facts;
}

/// The window that its Modelfile sets, else as much of the trained one as is prudent.
std::int64_t ollama_window(Json shown) {
  for (auto lines = shown["parameters"].string(); !lines.empty();) {
    auto line = text::take_until(lines, '\n');
    if (text::take_until(line, ' ') != "num_ctx") continue;
    line = text::trim(line);
    std::int64_t window = 0;
    std::from_chars(line.begin(), line.end(), window);
    if (window > 0) return window;
  }
  const auto info = shown["model_info"];
  const auto trained = first_size({info[fmt::format("{}.context_length", info["general.architecture"].string())]});
  return std::min(trained.value_or(usual_ollama_window), usual_ollama_window);
}

Result<std::string> key_of(const ProviderSettings& provider, const Environment& env) {
  if (provider.api_key_env.empty()) return "";
  const auto key = text::trim(env[provider.api_key_env]);
  if (key.empty()) {
    return failure(ErrorCode::bad_settings, "The provider \"{}\" takes its key from {}, which is not set.",
                   provider.name, provider.api_key_env);
  }
  // It goes into a header, where a line end would begin another.
  if (!std::ranges::all_of(key, [](unsigned char byte) { return byte >= ' ' && byte < 0x7F; })) {
    return failure(ErrorCode::bad_settings, "The key in {} holds a line end, or a character that is not ASCII.",
                   provider.api_key_env);
  }
  return std::string(key);
}

}  // namespace

Task<> Listing::refresh(const Model& any, const Environment& env, std::chrono::seconds max_age, std::stop_token stop) {
  const auto alone = co_await asking_.enter(stop);
  if (entries_.empty()) max_age = std::min(max_age, std::chrono::seconds(60));
  if (!alone || (asked_ && loop::Clock::now() - *asked_ < max_age)) co_return;
  if (any.provider.runs_here) {
    const auto list = [&] { return model_files::ids(env); };
    const auto ids = co_await loop::offload(list);
    entries_.clear();
    for (const auto& id : ids) entries_.push_back({id});
    co_return;
  }
  const auto api = any.provider.api;
  const auto* path = api == Api::ollama ? "/api/tags" : api == Api::anthropic ? "/models?limit=1000" : "/models";
  const auto list = co_await ask(http_, request_to(any, path, env), stop);
  if (stop.stop_requested()) co_return;
  asked_ = loop::Clock::now();
  entries_.clear();
  if (!list) co_return;
  for (const auto model : list->root()[api == Api::ollama ? "models" : "data"].items()) {
    auto id = model[api == Api::ollama ? "name" : "id"].string();
    if (id.starts_with("models/")) id.remove_prefix(std::string_view("models/").size());  // Gemini's way.
    const bool is_model = api != Api::openai_chat || model["object"].string() == "model" || model["pricing"].exists();
    // Ollama lists models of its cloud too, which is not a provider that the user set up.
    if (!is_model || id.empty() || mentions(id, "embed") || model["remote_host"].exists()) continue;
    entries_.push_back({std::string(id), facts_in(model)});
  }
}

Task<bool> Listing::describe(const Model& model, const Environment& env) {
  const auto alone = co_await asking_.enter(std::stop_token());
  auto& described = described_[model.id];
  if (loop::Clock::now() < described.expiry) co_return described.calls_tools;
  auto request = request_to(model, "/api/show", env);
  request.headers.emplace_back("Content-Type: application/json");
  request.body = json_object([&](JsonWriter& out) { out.member("model", model.id); }).text;
  const auto answer = co_await ask(http_, std::move(request), std::stop_token());
  const auto shown = answer ? answer->root() : Json();
  const auto can = shown["capabilities"].items();
  described = {{ollama_window(shown)},
               can.empty() || std::ranges::any_of(can, [](Json each) { return each.string() == "tools"; }),
               loop::Clock::now() + (answer ? usual_max_age : 5s)};
  co_return described.calls_tools;
}

ModelFacts Listing::facts_of(std::string_view id) const {
  if (const auto found = described_.find(id); found != described_.end()) return found->second.facts;
  // A server with one model answers to any id.
  const auto found = entries_.size() == 1 ? entries_.begin() : std::ranges::find(entries_, id, &Entry::id);
  return found == entries_.end() ? ModelFacts() : found->facts;
}

Result<Model> Listings::model_of(const ProviderSettings& provider, std::string_view id, const Environment& env) {
  return key_of(provider, env).map([&](const std::string& key) {
    const auto own = provider.facts_by_model.find(id);
    Model model{provider, std::string(id), key,
                own == provider.facts_by_model.end() ? provider.facts : own->second.or_else(provider.facts)};
    auto& listing = by_account_[fmt::format("{} {}", name_of(provider.api), model.account())];
    if (!listing) listing = std::make_shared<Listing>(http_);
    model.listing = listing;
    return model;
  });
}

}  // namespace subagentd
