#include "engine/structured_output.hpp"

#include "base/loop.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

/// Models put JSON in a code fence, whatever they are told.
Result<JsonDocument> parse_answer(std::string_view answer) {
  auto whole = JsonDocument::parse(answer);
  const auto opening = answer.find("```");
  const auto closing = answer.rfind("```");
  if (whole || opening == closing) return whole;
  auto fenced = answer.substr(opening, closing - opening);
  text::take_until(fenced, '\n');
  return JsonDocument::parse(fenced);
}

}  // namespace

std::string output_instructions(const JsonSchema& schema) {
  return "\n\nWhen you are done, reply with JSON alone, which must fit this JSON Schema:\n" + schema.text();
}

Task<Result<RawJson>> read_output(const JsonSchema& schema, std::string_view answer) {
  const auto job = [&] {
    return parse_answer(answer).and_then([&](const JsonDocument& document) {
      return schema.check(document.root()).map([&] { return RawJson{document.root().dump()}; });
    });
  };
  auto output = co_await loop::offload(job);
  if (!output)
    co_return failure(ErrorCode::bad_output, "The answer does not fit the schema. {}", output.error().message);
  co_return output;
}

}  // namespace subagentd
