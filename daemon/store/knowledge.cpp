#include "store/knowledge.hpp"

#include <algorithm>
#include <map>

#include "base/ids.hpp"
#include "platform/files.hpp"
#include "protocol/text.hpp"
#include "store/sqlite.hpp"
#include "workspace/change.hpp"

namespace subagentd {
namespace {

constexpr std::size_t passage_bytes = 1200;
constexpr std::size_t max_terms = 64;
constexpr int max_folder_depth = 32;

/// A passage's rowid is its file's id in the high half and its own number in the low, so a file's are one range.
constexpr auto schema = R"(
  PRAGMA synchronous = NORMAL;
  CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, version TEXT);
  CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5 (words, line UNINDEXED, text UNINDEXED, tokenize = 'porter unicode61');
)";

/// Chinese, Japanese and Korean, from U+3000 to U+D7FF, and the full-width forms.
bool starts_with_ideograph(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  return (lead >= 0xE3 && lead <= 0xED) || lead == 0xEF;
}

/// Chinese has no spaces, so each character is indexed as a word, and a Chinese word of any length is a phrase.
std::string with_ideographs_apart(std::string_view text) {
  std::string spaced;
  while (!text.empty()) {
    const auto* gap = starts_with_ideograph(text) ? " " : "";
    spaced.append(gap).append(text::take_character(text)).append(gap);
  }
  return spaced;
}

/// Any of the query's words, where a run of ideographs counts as each pair in it. All is quoted, so none is syntax.
std::string match_expression(std::string_view query) {
  std::vector<std::string> terms;
  const auto spaced = text::replace_all(text::replace_all(query, "\"", " "), "\n", " ");
  for (std::string_view rest = spaced; !rest.empty() && terms.size() < max_terms;) {
    const bool ideographs = starts_with_ideograph(rest);
    std::vector<std::string_view> run;
    while (!rest.empty() && static_cast<unsigned char>(rest[0]) > ' ' && starts_with_ideograph(rest) == ideographs)
      run.push_back(text::take_character(rest));
    if (run.empty()) rest.remove_prefix(1);
    if (!run.empty() && (!ideographs || run.size() == 1)) terms.push_back(text::join(run, ""));
    for (std::size_t at = 1; ideographs && at < run.size() && terms.size() < max_terms; ++at) {
      terms.push_back(fmt::format("{} {}", run[at - 1], run[at]));
    }
  }
  return '"' + text::join(std::vector<std::string_view>(terms.begin(), terms.end()), "\" OR \"") + '"';
}

using Versions = std::map<std::string, std::string>;

Result<void> collect(const KnowledgeBase& base, const std::string& path, int depth, Versions& found) {
  const auto status = files::status(path);
  if (status.kind == files::Kind::file && base.may_read(path)) found[path] = version_of(status.stamp);
  if (found.size() > KnowledgeBase::max_files) {
    return failure(ErrorCode::too_large, "The knowledge base has more than {} files.", KnowledgeBase::max_files);
  }
  if (status.kind != files::Kind::folder || depth == max_folder_depth) return {};
  const auto entries = files::list(path, KnowledgeBase::max_files);
  if (!entries) return failure(entries.error());
  for (const auto& entry : *entries) {
    if (entry.name.starts_with('.') || entry.kind == files::Kind::link) continue;
    if (auto collected = collect(base, files::join(path, entry.name), depth + 1, found); !collected) return collected;
  }
  return {};
}

/// Ends at a paragraph's end if there is one in its second half, else at a line's.
std::string_view take_passage(std::string_view& content) {
  auto passage = text::head(content, passage_bytes);
  for (const std::string_view end : {"\n\n", "\n", " "}) {
    const auto at = passage.rfind(end);
    if (passage.size() == content.size() || at == std::string_view::npos || at < passage_bytes / 2) continue;
    passage = passage.substr(0, at + end.size());
    break;
  }
  content.remove_prefix(passage.size());
  return passage;
}

void index_file(sqlite::Database& database, const std::string& path, const std::string& version) {
  auto inserted = database.query("INSERT INTO files VALUES (NULL, ?, ?) RETURNING id", path, version);
  inserted.next();
  auto rowid = inserted.integer(0) << 32;
  inserted.next();
  const auto content = text::replace_all(files::read(path, KnowledgeBase::max_file_bytes).value_or(""), "\r\n", "\n");
  if (content.find('\0') != std::string::npos) return;
  std::int64_t line = 1;
  for (std::string_view rest = content; !rest.empty();) {
    const auto passage = take_passage(rest);
    database.execute("INSERT INTO passages (rowid, words, line, text) VALUES (?, ?, ?, ?)", rowid++,
                     with_ideographs_apart(passage), line, passage);
    line += std::ranges::count(passage, '\n');
  }
}

void refresh(sqlite::Database& database, Versions current) {
  std::vector<std::int64_t> outdated;
  for (auto rows = database.query("SELECT id, path, version FROM files"); rows.next();) {
    const auto same = current.find(std::string(rows.text(1)));
    if (same != current.end() && same->second == rows.text(2)) {
      current.erase(same);
    } else {
      outdated.push_back(rows.integer(0));
    }
  }
  for (const auto id : outdated) {
    database.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", id << 32, (id + 1) << 32);
    database.execute("DELETE FROM files WHERE id = ?", id);
  }
  for (const auto& [path, version] : current) index_file(database, path, version);
}

}  // namespace

Result<std::vector<KnowledgeBase::Passage>> KnowledgeBase::search(std::string_view query, std::int64_t limit) const {
  Versions current;
  std::string identity;
  for (const auto& source : sources) {
    if (files::status(source).kind == files::Kind::missing)
      return failure(ErrorCode::not_found, "The knowledge path {} does not exist.", source);
    if (auto collected = collect(*this, source, 0, current); !collected) return failure(collected.error());
    identity += source + '\n';
  }
  if (auto made = files::make_private_folder(index_folder); !made) return failure(made.error());
  const auto index = files::join(index_folder, fmt::format("{:016x}.db", stable_hash(identity)));
  try {
    sqlite::Database database(index);
    database.execute_script(schema);
    std::vector<Passage> passages;
    // One transaction, so that an agent that may read more cannot add to the index between the two.
    database.transaction([&] {
      refresh(database, std::move(current));
      const auto expression = match_expression(query);
      auto rows = database.query(R"(SELECT path, line, text FROM passages JOIN files ON id = passages.rowid >> 32
                                    WHERE passages MATCH ? ORDER BY rank LIMIT ?)",
                                 expression, limit);
      while (rows.next()) passages.push_back({std::string(rows.text(0)), rows.integer(1), std::string(rows.text(2))});
    });
    return passages;
  } catch (const sqlite::Failure& error) {
    return failure(ErrorCode::store_failed, "Cannot use the index {}: {}. It is safe to delete.", index, error.what());
  }
}

}  // namespace subagentd
