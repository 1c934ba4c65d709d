#include "history/report/html.hpp"

#include "protocol/characters.hpp"

namespace subagentd::history {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : harmless(text)) {
    switch (byte) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      default: safe += byte;
    }
  }
  return safe;
}

}  // namespace subagentd::history
