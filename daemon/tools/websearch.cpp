#include <algorithm>

#include "tools/define.hpp"
#include "tools/download.hpp"
#include "tools/html_text.hpp"
#include "tools/web.hpp"

namespace subagentd::tools {
namespace {

constexpr std::size_t max_results = 10;
constexpr std::size_t max_query_characters = 400;  // Brave's limit.
constexpr std::size_t max_title_bytes = 200;
constexpr std::size_t max_snippet_bytes = 600;
constexpr std::size_t max_link_bytes = 2000;
constexpr std::string_view brave_url = "https://api.search.brave.com";

bool is_brave(const WebSearch& search) { return search.engine == SearchEngine::brave; }

HttpRequest request_for(const WebSearch& search, std::string_view query) {
  HttpRequest request{.headers = {"Accept: application/json"}};
  if (is_brave(search)) {
    request.url =
        fmt::format("{}/res/v1/web/search?q={}&count={}", search.base_url.empty() ? brave_url : search.base_url,
                    percent_encoded(query), max_results);
    request.headers.push_back("X-Subscription-Token: " + search.key);
  } else {
    request.url = fmt::format("{}/search?q={}&format=json", search.base_url, percent_encoded(query));
    // SearXNG has no keys, but a proxy in front of it may.
    if (!search.key.empty()) request.headers.push_back("Authorization: Bearer " + search.key);
  }
  return request;
}

/// The body is never quoted: it may repeat the key.
Failure refusal(const WebSearch& search, int status) {
  std::string cure;
  if (status == 429 && is_brave(search)) {
    cure = " There were too many searches. Try again later.";
  } else if (status == 429) {
    cure =
        " SearXNG's limiter refuses programs. The user must turn server.limiter off, or add this machine to pass_ip in "
        "limiter.toml.";
  } else if (is_brave(search) && (status == 401 || status == 403 || status == 422)) {
    cure = fmt::format(" Shorten the query to 50 words, or have the user check the key in {}.", search.api_key_env);
  } else if (status == 403) {
    cure = " The user must add json to search.formats in SearXNG's settings.yml.";
  } else if (status / 100 == 3 || status == 404) {
    cure = " The user must check websearch.base_url in the settings.";
  }
  return failure(ErrorCode::io_failed, "The search engine answered with status {}.{}", status, cure);
}

std::string without_key(const WebSearch& search, std::string_view text) {
  return text::replace_all(text, search.key, "[key]");
}

/// Brave marks its text up; SearXNG's is plain.
std::string one_line(const WebSearch& search, std::string_view field, std::size_t max_bytes) {
  const auto whole = without_key(search, field);
  const auto start = text::head(whole, 4 * max_bytes);
  const auto plain = is_brave(search) ? html_to_text(start, std::nullopt, {}).text : std::string(start);
  return text::summary(text::replace_all(plain, "\n", " "), max_bytes);
}

Result<Outcome> results_in(const WebSearch& search, const Download& got) {
  if (!got.is_success()) return refusal(search, got.status);
  const auto reply = JsonDocument::parse(got.body);
  const auto root = reply ? reply->root() : Json();
  // Brave leaves "web" out when it has found nothing.
  const auto results = is_brave(search) ? root["web"]["results"] : root["results"];
  if (is_brave(search) ? !root.is(Json::Kind::object) : !results.is(Json::Kind::array)) {
    return failure(ErrorCode::io_failed,
                   "The search engine's reply is not a list of results. The user must check "
                   "websearch.base_url in the settings.");
  }
  std::string out;
  std::size_t count = 0;
  for (const auto& result : results.items()) {
    const auto link = without_key(search, result["url"].string());
    if (link.empty() || link.size() > max_link_bytes) continue;
    out +=
        fmt::format("{}{}. {}\n{}\n", count == 0 ? "" : "\n", count + 1,
                    one_line(search, result["title"].string(), max_title_bytes), text::summary(link, max_link_bytes));
    const auto snippet =
        one_line(search, result[is_brave(search) ? "description" : "content"].string(), max_snippet_bytes);
    if (!snippet.empty()) out += snippet + "\n";
    if (++count == max_results) break;
  }
  if (count > 0) return completed(std::move(out));
  const bool engines_failed = root["unresponsive_engines"].at(0).exists();
  return completed(engines_failed ? "[No results, but some of SearXNG's engines did not answer.]" : "[No results.]");
}

struct SearchWeb final : Call {
  std::string query;

  static void fields(auto& self, auto&& field) { field("query", self.query); }

  Result<void> check() const {
    if (text::trim(query).empty()) return failure(ErrorCode::invalid_params, "\"query\" is empty.");
    const auto characters = std::ranges::count_if(query, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
    if (std::cmp_greater(characters, max_query_characters)) {
      return failure(ErrorCode::too_large, "\"query\" is over {} characters.", max_query_characters);
    }
    return {};
  }

  /// Whole, since this is what the user approves of sending.
  std::string title(const Place& /*place*/) const override {
    return "Search the web for " + text::replace_all(text::trim(query), "\n", " ");
  }

  Task<Result<Outcome>> run(const Context& context) override {
    if (!context.settings.web_search) co_return failure(ErrorCode::bad_settings, "No search engine is set up.");
    const auto search = *context.settings.web_search;
    auto request = request_for(search, text::trim(query));
    request.env = context.env;
    const Deadline deadline(context.stop);
    const auto got = co_await download(context.http, std::move(request), deadline);
    if (!got && got.error().code == ErrorCode::cancelled) co_return failure(got.error());
    if (!got || got->why_cut) {
      co_return failure(ErrorCode::io_failed, "The search failed: {}.", got ? *got->why_cut : got.error().message);
    }
    const auto job = [&] { return results_in(search, *got); };
    co_return co_await loop::offload(job);
  }
};

}  // namespace

Tool websearch_tool() {
  auto tool =
      define<SearchWeb>("websearch", protocol::ToolKind::fetch, "Searches the web. Gives titles, URLs and snippets.");
  tool.is_set_up = [](const Settings& settings) {
    return settings.web_search && (!is_brave(*settings.web_search) || !settings.web_search->key.empty());
  };
  return tool;
}

}  // namespace subagentd::tools
