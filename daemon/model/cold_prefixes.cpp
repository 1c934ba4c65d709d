#include "model/cold_prefixes.hpp"

#include "model/sending.hpp"

namespace subagentd {
namespace {

/// About 512 tokens, the shortest prefix that any vendor caches.
constexpr std::size_t least_cached_bytes = 2048;
constexpr std::chrono::seconds patience{10};

bool is_worth_waiting(const ModelRequest& request, const ProviderSettings& provider) {
  const bool discounts_cached_input = provider.api == Api::anthropic || provider.api == Api::openai_responses ||
                                      provider.vendor == "openai" || provider.vendor == "deepseek" ||
                                      provider.vendor == "openrouter";
  if (!provider.prompt_cache.value_or(discounts_cached_input)) return false;
  auto bytes = request.system.size();
  for (const auto* tool : request.tools) bytes += tool->description.size() + tool->parameters.text.size();
  return bytes >= least_cached_bytes;
}

}  // namespace

Task<ColdPrefixes::Pass> ColdPrefixes::enter(const ModelRequest& request, const Model& model,
                                             const loop::Callback& on_wait, std::stop_token stop) {
  if (!is_worth_waiting(request, model.provider)) co_return Pass();
  const auto key = fmt::format("{} {} {:x}", model.account(), model.id, fixed_part_hash(request));
  NestedStop waiting(stop);
  loop::Timer deadline;
  deadline.start(patience, [&] { waiting.request(); });
  while (warm_.find(key) == nullptr && !waiting.requested()) {
    const auto [writer, leads] = being_written_.try_emplace(key);
    if (leads) co_return Pass(*this, key, true);
    on_wait();
    co_await writer->second.wait(waiting.token());
  }
  co_return Pass(*this, key, false);
}

void ColdPrefixes::Pass::response_has_begun() {
  if (prefixes_ != nullptr) prefixes_->warm_.put(key_, true);
  release();
}

void ColdPrefixes::Pass::release() {
  if (std::exchange(leads_, false)) prefixes_->being_written_.extract(key_).mapped().notify_all();
}

}  // namespace subagentd
