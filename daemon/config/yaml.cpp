#include "config/yaml.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "protocol/text.hpp"

namespace subagentd {
namespace {

constexpr int max_depth = 32;
constexpr std::size_t max_expanded_bytes = 8 << 20;  // Aliases can multiply a small file without end.
constexpr std::size_t longest_quote = 60;

class Converter {
 public:
  explicit Converter(std::int64_t first_line) : first_line_(first_line) {}

  std::int64_t line_of(const YAML::Mark& mark) const { return first_line_ + std::max(mark.line, 0); }

  Yaml convert(const YAML::Node& node, int depth) {
    bytes_ += sizeof(Yaml) + node.Scalar().size();
    if (depth > max_depth || bytes_ > max_expanded_bytes) throw YAML::Exception(node.Mark(), "too deep or too large");
    Yaml value{.line = line_of(node.Mark())};
    if (node.IsScalar()) {
      value.kind = Yaml::Kind::scalar;
      value.scalar = node.Scalar();
    } else if (node.IsSequence()) {
      value.kind = Yaml::Kind::list;
      for (const auto& item : node) value.children.push_back(convert(item, depth + 1));
    } else if (node.IsMap()) {
      value.kind = Yaml::Kind::map;
      std::set<std::string> keys;
      for (const auto& pair : node) {
        const auto key = convert(pair.first, depth + 1);
        if (!keys.insert(key.scalar).second) {
          throw YAML::Exception(pair.first.Mark(), fmt::format("\"{}\" is given twice", key.scalar));
        }
        auto& entry = value.children.emplace_back(convert(pair.second, depth + 1));
        entry.key = key.scalar;
        entry.line = key.line;
      }
    }
    return value;
  }

 private:
  std::int64_t first_line_;
  std::size_t bytes_ = 0;
};

std::string folded(std::string_view name) {
  auto letters = text::lower(name);
  std::erase_if(letters, [](char byte) { return byte == ' ' || byte == '-' || byte == '_'; });
  return letters;
}

auto find_name(std::span<const std::string_view> choices, std::string_view name) {
  return std::ranges::find_if(choices, [&](std::string_view choice) { return same_name(choice, name); });
}

}  // namespace

Parsed<Yaml> Yaml::parse(std::string_view text, std::int64_t first_line) {
  Converter converter(first_line);
  try {
    auto documents = YAML::LoadAll(std::string(text));
    const auto is_empty = [](const YAML::Node& document) { return document.IsNull(); };
    const auto first = std::ranges::find_if_not(documents, is_empty);
    if (first == documents.end()) return Yaml{};
    if (const auto second = std::find_if_not(first + 1, documents.end(), is_empty); second != documents.end()) {
      throw YAML::Exception(second->Mark(), "a --- line begins a second document");
    }
    return converter.convert(*first, 0);
  } catch (const YAML::Exception& error) {
    return tl::unexpected(
        Problem{converter.line_of(error.mark), fmt::format("This is not valid YAML: {}.", error.msg)});
  }
}

tl::unexpected<Problem> Yaml::problem(std::string_view what) const {
  const auto subject = key.empty() ? "This" : fmt::format("\"{}\"", text::summary(key, longest_quote));
  return tl::unexpected(Problem{line, fmt::format("{} {}", subject, what)});
}

Parsed<std::string> Yaml::text() const {
  if (kind == Kind::list || kind == Kind::map) return problem("must be one value, not a list or a map.");
  const auto trimmed = text::trim(scalar);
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
  const auto digits = text::replace_all(text::trim(scalar), "_", "");
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error == std::errc() && *end == '\0' && number >= least && number <= most) return number;
  return problem(fmt::format("must be a whole number from {} to {}, not \"{}\".", least, most,
                             text::summary(scalar, longest_quote)));
}

Parsed<std::span<const Yaml>> Yaml::entries() const {
  if (kind == Kind::map || kind == Kind::null) return children;
  return problem("must be a map of lines such as `name: value`, with a plain colon and a space after it.");
}

Parsed<std::size_t> Yaml::value_among(std::span<const std::string_view> choices) const {
  const auto found = find_name(choices, scalar);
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

bool same_name(std::string_view left, std::string_view right) { return folded(left) == folded(right); }

}  // namespace subagentd
