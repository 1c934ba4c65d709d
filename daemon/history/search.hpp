#pragma once

#include "protocol/messages/event.hpp"
#include "protocol/messages/history_methods.hpp"
#include "store/sqlite.hpp"

/// A search scans the digest's texts, and there is no index of words. So it finds part of a word, a word of one letter
/// and Chinese alike, and a deleted session leaves no terms behind.
namespace subagentd::history {

/// Adds what a search should find in the event: what was said and asked, and what tools were called on. Tools' output
/// is left out: it is most of the log, and would make every session that read a file match all that the file says.
void append_searchable(const protocol::Event& event, std::string& text);

/// In lower case, with every character in the bytes where it was.
std::string folded(std::string_view text);

class Search {
 public:
  static Result<Search> parse(std::string_view query);

  bool is_empty() const { return terms_.empty(); }

  /// The first session of the tree, or only the one named, that has every term.
  std::optional<protocol::SearchMatch> find(sqlite::Database& database, std::string_view root_id,
                                            std::optional<std::string_view> session_id) const;

 private:
  std::vector<std::string> terms_;
};

}  // namespace subagentd::history
