#include "model/quirks.hpp"

#include "model/setback.hpp"

namespace subagentd {
namespace {

constexpr std::array all_remedies{
    Remedy{Quirk::stale_reasoning,
           "bound to a different conversation|invalid `signature`|invalid signature|cannot be modified|"
           "invalid_encrypted_content|could not be decrypted|items are not persisted|without its required|"
           "corrupted thought signature",
           "its earlier reasoning"},
    Remedy{Quirk::needs_signatures, "thought_signature|thought signature", ""},
    Remedy{Quirk::needs_reasoning,
           "must be passed back|missing `reasoning|missing reasoning|reasoning_content is missing", ""},
    Remedy{Quirk::no_reasoning_replay, "reasoning_content|reasoning_details|'reasoning'|.reasoning", ""},
    Remedy{Quirk::no_effort_with_tools, "tools with reasoning_effort|reasoning_effort to 'none'",
           "reasoning, which needs `api: openai-responses`"},
    Remedy{Quirk::always_thinks, "thinking.type.disabled|between_tools", ""},
    Remedy{Quirk::thinking_budget, "adaptive", ""},
    Remedy{Quirk::no_summary, "reasoning.summary|reasoning summaries|thinking.display", ""},
    Remedy{Quirk::no_effort, "effort|output_config", "the agent's `effort`"},
    Remedy{Quirk::no_thinking, "thinking|think value|encrypted content|reasoning", "reasoning"},
    Remedy{Quirk::no_stream_options, "stream_options|include_usage", "asking for token counts, which budgets need"},
    Remedy{Quirk::no_cache_marks, "cache_control|prompt_cache", ""},
    Remedy{Quirk::distinct_ids, "duplicate|must be unique|].id|tool_use.id", ""},
    Remedy{Quirk::completion_limit, "max_completion_tokens", ""},
    Remedy{Quirk::short_output, "max_tokens", ""},
    Remedy{Quirk::plain_schemas,
           "additionalproperties|$schema|function_declarations|input_schema|invalid schema for function", ""},
    Remedy{Quirk::no_images, "image|multimodal", "the images"},
};

}  // namespace

Quirks known_quirks(const Model& model) {
  const auto& provider = model.provider;
  return Quirks()
      .with(Quirk::needs_reasoning, provider.vendor == "deepseek")
      .with(Quirk::needs_signatures, provider.vendor == "gemini")
      .with(Quirk::completion_limit, provider.vendor == "openai")
      .with(Quirk::no_cache_marks, provider.prompt_cache == false)
      .with(Quirk::no_thinking, model.id.starts_with("gpt-4"))
      .with(Quirk::thinking_budget,
            model.id.starts_with("claude-") && mentions(model.id, "-3-|-4-0|-4-1|-4-2025|-4-5"));
}

std::span<const Remedy> remedies() { return all_remedies; }

}  // namespace subagentd
