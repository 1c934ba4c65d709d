#include "config/yaml.hpp"

#include <yaml-cpp/emitterstyle.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

#include "config/typed_text.hpp"
#include "protocol/json/writer.hpp"
#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr std::size_t max_depth = 32;
constexpr int max_documents = 16;
constexpr std::size_t max_expanded_bytes = 8 << 20;  // Aliases can multiply a small file without end.
constexpr std::size_t longest_quote = 60;

/// Builds values straight from the parser's events, which is faster than the library's own tree and shows the tags.
class Builder final : public YAML::EventHandler {
 public:
  explicit Builder(std::int64_t first_line) : first_line_(first_line) {}

  Yaml take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma, the library starts empty documents for ever.
    if (++documents_ > max_documents) throw YAML::Exception(mark, "a stray comma, or too many --- lines");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(begin(Yaml::Kind::null, mark, {}, anchor));
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) throw YAML::Exception(mark, "too deep, as an alias holds itself");
    auto copy = begin(Yaml::Kind::null, mark, {}, YAML::NullAnchor);
    charge(found->second.bytes, mark);
    copy.value = found->second.value;
    add(std::move(copy));
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& scalar) override {
    auto node = begin(Yaml::Kind::scalar, mark, tag, anchor);
    charge(scalar.size(), mark);
    node.value.scalar = scalar;
    add(std::move(node));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(begin(Yaml::Kind::list, mark, tag, anchor));
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back(begin(Yaml::Kind::map, mark, tag, anchor));
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Node {
    Yaml value;
    YAML::Mark mark;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t bytes_before = 0;
    std::optional<Yaml> key;  ///< Of a map, while it waits for the value.
    std::set<std::string> keys;
  };
  struct Anchored {
    Yaml value;
    std::size_t bytes = 0;
  };

  void charge(std::size_t bytes, const YAML::Mark& mark) {
    bytes_ += bytes;
    if (open_.size() > max_depth || bytes_ > max_expanded_bytes) throw YAML::Exception(mark, "too deep or too large");
  }

  Node begin(Yaml::Kind kind, const YAML::Mark& mark, std::string_view tag, YAML::anchor_t anchor) {
    if (tag.size() > 1 && tag[0] == '!') throw YAML::Exception(mark, "text that begins with ! needs quotes");
    Node node{{.kind = kind, .line = first_line_ + std::max(mark.line, 0)}, mark, anchor, bytes_};
    charge(sizeof(Yaml), mark);
    return node;
  }

  void close() {
    auto node = std::move(open_.back());
    open_.pop_back();
    add(std::move(node));
  }

  void add(Node node) {
    if (node.anchor != YAML::NullAnchor) anchored_[node.anchor] = {node.value, bytes_ - node.bytes_before};
    if (open_.empty()) {
      if (node.value.kind == Yaml::Kind::null) return;
      if (root_.kind != Yaml::Kind::null) throw YAML::Exception(node.mark, "a --- line begins a second document");
      root_ = std::move(node.value);
      return;
    }
    auto& parent = open_.back();
    if (parent.value.kind == Yaml::Kind::map && !parent.key) {
      if (!parent.keys.insert(node.value.scalar).second) {
        throw YAML::Exception(node.mark,
                              fmt::format("\"{}\" is given twice", text::summary(node.value.scalar, longest_quote)));
      }
      parent.key = std::move(node.value);
      return;
    }
    auto& child = parent.value.children.emplace_back(std::move(node.value));
    auto key = std::exchange(parent.key, std::nullopt).value_or(Yaml{.line = child.line});
    child.key = std::move(key.scalar);
    child.line = key.line;
  }

  std::int64_t first_line_;
  std::size_t bytes_ = 0;
  int documents_ = 0;
  std::vector<Node> open_;
  std::map<YAML::anchor_t, Anchored> anchored_;
  Yaml root_;
};

/// The library's message, with the likely cause where its line shows one.
Problem explain(const YAML::Exception& error, std::string_view source, std::int64_t first_line) {
  const bool in_quotes = error.msg == YAML::ErrorMsg::DOC_IN_SCALAR || error.msg == YAML::ErrorMsg::EOF_IN_SCALAR;
  std::string_view line;
  auto number = first_line - 1;
  while (!source.empty() && number < first_line + std::max(error.mark.line, 0)) {
    line = text::take_until(source, '\n');
    ++number;
    const bool opens_quote = std::ranges::count(line, '"') % 2 != 0 || std::ranges::count(line, '\'') % 2 != 0;
    if (in_quotes && opens_quote && !text::trim(line).starts_with('#')) break;
  }
  auto cause = typed_text::point_out_lookalike(line);
  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
    cause = " Indent with spaces, not tabs.";
  } else if (error.msg == YAML::ErrorMsg::ALIAS_NOT_FOUND || error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR)) {
    cause = " Text that begins with * needs quotes.";
  } else if (cause.empty() && (error.msg == YAML::ErrorMsg::MAP_VALUE || error.msg == YAML::ErrorMsg::END_OF_MAP)) {
    cause = " Check the line's indent, and put quotes around text that holds a colon.";
  }
  return {std::max(number, first_line),
          fmt::format("This is not valid YAML: {}.{}", in_quotes ? "a quote is never closed" : error.msg, cause)};
}

void write_json(const Yaml& value, JsonWriter& out) {
  const auto write_children = [&] {
    for (const auto& child : value.children) {
      if (value.kind == Yaml::Kind::map) out.key(child.key);
      write_json(child, out);
    }
  };
  switch (value.kind) {
    case Yaml::Kind::null: out.null(); break;
    case Yaml::Kind::scalar: out.string(value.scalar); break;
    case Yaml::Kind::list: out.array(write_children); break;
    case Yaml::Kind::map: out.object(write_children); break;
  }
}

auto find_name(std::span<const std::string_view> choices, std::string_view name) {
  return std::ranges::find_if(choices, [&](std::string_view choice) { return same_name(choice, name); });
}

}  // namespace

Parsed<Yaml> Yaml::parse(std::string_view text, std::int64_t first_line) {
  const auto source = typed_text::decode(std::string(text));
  if (!source) return tl::unexpected(Problem{first_line, std::string(typed_text::not_text)});
  try {
    // yaml-cpp 0.7 lets an unclosed quote swallow the rest of the file, unless it meets the end of a document.
    std::istringstream stream(*source + "\n---\n");
    YAML::Parser parser(stream);
    Builder builder(first_line);
    while (parser.HandleNextDocument(builder)) {
    }
    return builder.take();
  } catch (const YAML::Exception& error) {
    return tl::unexpected(explain(error, *source, first_line));
  }
}

tl::unexpected<Problem> Yaml::problem(std::string_view what) const {
  const auto subject = key.empty() ? "This" : fmt::format("\"{}\"", text::summary(key, longest_quote));
  return tl::unexpected(
      Problem{line, fmt::format("{} {}{}", subject, what, typed_text::point_out_lookalike(key + scalar))});
}

Parsed<std::string> Yaml::text() const {
  if (kind == Kind::list || kind == Kind::map) return problem("must be one value, not a list or a map.");
  const auto trimmed = typed_text::trim(scalar);
  if (trimmed.empty()) return problem("has no value.");
  return std::string(trimmed);
}

Parsed<std::vector<std::string>> Yaml::texts() const {
  std::vector<std::string> values;
  for (const auto& item : kind == Kind::list ? std::span(children) : std::span(this, 1)) {
    if (auto read = assign(values.emplace_back(), item.text()); !read) return tl::unexpected(read.error());
  }
  return values;
}

Parsed<std::int64_t> Yaml::whole_number(std::int64_t least, std::int64_t most) const {
  const auto digits = text::replace_all(typed_text::trim(scalar), "_", "");
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error == std::errc() && *end == '\0' && number >= least && number <= most) return number;
  return problem(fmt::format("must be a whole number from {} to {}, not \"{}\".", least, most,
                             text::summary(scalar, longest_quote)));
}

Parsed<bool> Yaml::boolean() const {
  constexpr auto words = names("true", "false", "yes", "no", "on", "off");
  const auto index = value_among(words);
  if (!index) return problem("must be true or false.");
  return *index % 2 == 0;
}

Parsed<std::span<const Yaml>> Yaml::entries() const {
  if (kind == Kind::map || kind == Kind::null) return children;
  return problem("must be a map of lines such as `name: value`, with a plain colon and a space after it.");
}

Parsed<std::size_t> Yaml::value_among(std::span<const std::string_view> choices) const {
  const auto found = find_name(choices, typed_text::trim(scalar));
  if (found != choices.end()) return found - choices.begin();
  if (kind != Kind::scalar) return problem(fmt::format("must be one of: {}.", text::join(choices)));
  return problem(
      fmt::format("cannot be \"{}\". {}", text::summary(scalar, longest_quote), text::suggest(scalar, choices)));
}

Parsed<std::string_view> Yaml::key_among(std::span<const std::string_view> choices) const {
  const auto found = find_name(choices, key);
  if (found != choices.end()) return *found;
  return problem(fmt::format("is not known here. {}", text::suggest(key, choices)));
}

std::string json_text(const Yaml& value) {
  JsonWriter out;
  write_json(value, out);
  return out.take();
}

std::string folded_name(std::string_view name) {
  auto letters = text::lower(name);
  std::erase_if(letters, [](char byte) { return byte == ' ' || byte == '-' || byte == '_'; });
  return letters;
}

bool same_name(std::string_view left, std::string_view right) { return folded_name(left) == folded_name(right); }

}  // namespace subagentd
