#include "history/digest.hpp"

#include <map>

#include "history/search.hpp"
#include "protocol/overloaded.hpp"
#include "store/store.hpp"

namespace subagentd::history {
namespace {

using namespace protocol;

constexpr std::size_t batch_bytes = 1 << 20;

/// Keeps the table of runs. ?1 is always the root, and ?2 the session.
class Tally {
 public:
  Tally(sqlite::Database& database, std::string_view root_id, const Event& event)
      : database_(database), root_id_(root_id), event_(event) {}

  void count() {
    std::visit(Overloaded{[&](const SessionStarted& started) { set_agent(started.agent); },
                          [&](const SessionUpdated& updated) { set_agent(updated.agent); },
                          [&](const TurnStarted& started) { begin(started); },
                          [&](const UsageReported& usage) { spend(usage.model, usage.request); },
                          [&](const TurnFinished& finished) { end(finished.result); }, [](const auto&) {}},
               event_.body);
  }

 private:
  void execute(const char* sql, const auto&... values) {
    database_.execute(sql, root_id_, event_.session_id, values...);
  }

  void set_agent(const std::optional<std::string>& agent) {
    if (agent) execute("UPDATE sessions SET digest_agent = ?3 WHERE id = ?2", agent);
  }

  void begin(const TurnStarted& started) {
    execute(R"(INSERT INTO runs (root_id, session_id, seq, model, agent, callers, started_ms, status)
               SELECT ?1, ?2, ?3, ?4, ifnull(?5, digest_agent),
                      ifnull((SELECT callers || agent || char(10) FROM runs
                              WHERE ?6 NOT NULL AND root_id = ?1 AND session_id = parent_id ORDER BY seq DESC), ''),
                      ?7, 'running'
               FROM sessions WHERE id = ?2)",
            event_.seq, started.model, started.agent, started.tool_call_id, event_.time_ms);
  }

  void spend(const std::string& model, const Usage& request) {
    execute(R"(INSERT OR IGNORE INTO runs (root_id, session_id, seq, model, agent, callers, started_ms)
               SELECT ?1, ?2, seq, ?3, agent, callers, started_ms FROM runs
               WHERE root_id = ?1 AND session_id = ?2 ORDER BY seq DESC LIMIT 1)",
            model);
    const auto cost = request.cost_usd ? std::optional(sqlite::Real{*request.cost_usd}) : std::nullopt;
    execute(R"(UPDATE runs SET requests = requests + 1, unpriced = unpriced + (?7 IS NULL),
                 input_tokens = input_tokens + ?4, output_tokens = output_tokens + ?5,
                 cached_tokens = cached_tokens + ?6, cost_usd = cost_usd + ifnull(?7, 0),
                 context_growth = context_growth + iif(last_input > 0, max(?4 - last_input, 0), 0),
                 last_input = ?4, last_output = ?5
               WHERE root_id = ?1 AND session_id = ?2 AND model = ?3
                 AND seq = (SELECT max(seq) FROM runs WHERE root_id = ?1 AND session_id = ?2))",
            model, request.input_tokens, request.output_tokens, request.cached_tokens, cost);
  }

  void end(const TurnResult& result) {
    execute(
        "UPDATE runs SET status = ?3, duration_ms = ?4 WHERE root_id = ?1 AND session_id = ?2 AND status = 'running'",
        name_of(result.status), result.duration_ms);
  }

  sqlite::Database& database_;
  std::string_view root_id_;
  const Event& event_;
};

/// Most of the log's bytes, with nothing for the digest: they are not worth parsing.
bool is_tool_result(std::string_view body) {
  static const auto start = fmt::format(R"({{"type":"{}")", ToolFinished::type);
  return body.starts_with(start);
}

}  // namespace

Result<bool> digest_some(sqlite::Database& database) {
  std::size_t bytes = 0;
  database.transaction([&] {
    std::map<std::pair<std::string, std::string>, std::string> texts;
    std::optional<std::int64_t> last_id;
    for (auto rows = database.query(
             "SELECT id, root_id, body FROM events WHERE id > (SELECT digested_id FROM upkeep) ORDER BY id");
         bytes < batch_bytes && rows.next();) {
      const auto body = rows.text(2);
      last_id = rows.integer(0);
      bytes += body.size();
      if (is_tool_result(body)) continue;
      // One damaged event must not hide every other session. Opening its own reports it.
      const auto event = stored_event(body);
      if (!event) continue;
      Tally(database, rows.text(1), *event).count();
      append_searchable(*event, texts[{std::string(rows.text(1)), event->session_id}]);
    }
    for (const auto& [session, text] : texts) {
      if (!text.empty())
        database.execute("INSERT INTO texts VALUES (?, ?, ?, ?)", session.first, session.second, folded(text), text);
    }
    if (last_id) database.execute("UPDATE upkeep SET digested_id = ?", last_id);
  });
  return bytes >= batch_bytes;
}

}  // namespace subagentd::history
