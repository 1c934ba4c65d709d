#pragma once

#include <algorithm>
#include <unordered_map>

#include "catalog/source.hpp"
#include "protocol/text.hpp"

namespace subagentd::catalog {

/// The definitions of one kind, by name. The first file to claim a name keeps it, even if it is refused: a weaker one
/// might allow what the refused one was written to forbid.
template <class Definition>
class Shelf {
 public:
  /// Call it for the strongest file first, then `sort`.
  void add(const Reading<Definition>& reading, std::string_view path, std::vector<protocol::Diagnostic>& diagnostics) {
    diagnostics.insert(diagnostics.end(), reading.diagnostics.begin(), reading.diagnostics.end());
    if (reading.name.empty()) return;
    const auto [place, is_new] = claims_.try_emplace(text::lower(reading.name));
    auto& claim = place->second;
    if (is_new) {
      claim = {reading.definition.get(), std::string(path)};
      if (reading.definition) {
        all_.push_back(reading.definition);
      } else {
        claim.refusal = reading.diagnostics.back();
      }
    } else if (reading.definition && reading.definition->scope == protocol::AgentScope::built_in) {
      diagnostics.push_back({claim.path, 1, protocol::Severity::info,
                             fmt::format("This takes the place of the built-in \"{}\".", reading.name)});
    } else if (reading.definition) {
      diagnostics.push_back(
          {std::string(path), 1, protocol::Severity::warning,
           fmt::format("This is not used: \"{}\" is also defined by {}, which comes first. Rename one "
                       "to have both.",
                       reading.name, claim.path)});
    }
  }

  void sort() {
    std::ranges::sort(all_, [](const auto& left, const auto& right) {
      return std::tie(left->scope, left->name) < std::tie(right->scope, right->name);
    });
  }

  const std::vector<std::shared_ptr<const Definition>>& all() const { return all_; }

  /// `noun` is what to call it in an error.
  Result<const Definition*> find(std::string_view name, std::string_view noun) const {
    const auto wanted = text::lower(text::trim(name));
    const auto found = claims_.find(wanted);
    if (found == claims_.end()) {
      return failure(ErrorCode::not_found, "There is no {} \"{}\". {}", noun, text::summary(name, 80), nearest(wanted));
    }
    if (found->second.definition != nullptr) return found->second.definition;
    const auto& why = found->second.refusal;
    return failure(ErrorCode::not_found, "The {} \"{}\" is not loaded. {}:{}: {}", noun, text::trim(name), why.path,
                   why.line, why.message);
  }

  /// The file that has the name, whether or not it could be loaded. Empty if there is none.
  std::string_view path_of(std::string_view name) const {
    const auto found = claims_.find(text::lower(text::trim(name)));
    return found == claims_.end() ? std::string_view() : found->second.path;
  }

 private:
  struct Claim {
    const Definition* definition = nullptr;
    std::string path;
    protocol::Diagnostic refusal;
  };

  /// A likely slip, else the names that share a word with it, else all.
  std::string nearest(std::string_view wanted) const {
    std::vector<std::string_view> every;
    std::vector<std::string_view> related;
    for (const auto& each : all_) {
      every.emplace_back(each->name);
      if (shares_a_word(wanted, text::lower(each->name))) related.emplace_back(each->name);
    }
    auto advice = text::suggest(wanted, every);
    return advice.ends_with('?') || related.empty() ? advice : text::suggest(wanted, related);
  }

  static bool shares_a_word(std::string_view wanted, std::string_view name) {
    for (wanted = wanted.substr(0, 128); !wanted.empty();) {
      const auto word = wanted.substr(0, wanted.find_first_of(" -_/"));
      if (word.size() > 2 && name.find(word) != std::string_view::npos) return true;
      wanted.remove_prefix(std::min(word.size() + 1, wanted.size()));
    }
    return false;
  }

  std::vector<std::shared_ptr<const Definition>> all_;
  std::unordered_map<std::string, Claim> claims_;
};

}  // namespace subagentd::catalog
