#include "model/dialect.hpp"

#include "protocol/json/value.hpp"
#include "protocol/text.hpp"

namespace subagentd {

std::string provider_message(std::string_view body) {
  if (const auto document = JsonDocument::parse(body)) {
    const auto root = document->root().is(Json::Kind::array) ? document->root().at(0) : document->root();
    for (const Json message :
         {root["error"]["message"], root["error"], root["message"], root["error_msg"], root["detail"]}) {
      if (!message.string().empty()) return std::string(message.string());
    }
  }
  return std::string(text::trim(body));
}

}  // namespace subagentd
