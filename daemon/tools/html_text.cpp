#include "tools/html_text.hpp"

#include <libxml/HTMLparser.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "protocol/deferred.hpp"
#include "protocol/json/traits.hpp"
#include "protocol/text.hpp"

namespace subagentd::tools {
namespace {

constexpr std::size_t max_indent_levels = 8;

constexpr auto unseen = names("script", "style", "template", "svg", "iframe", "object", "select", "datalist");
constexpr auto paragraphs = names("p", "title", "blockquote", "table", "dl", "hr", "figure", "section", "article",
                                  "main", "header", "footer", "nav", "aside", "form", "details");
constexpr auto lines = names("div", "tr", "dt", "dd", "caption", "figcaption", "summary", "address", "fieldset");
constexpr auto code_spans = names("code", "kbd", "samp", "tt");

bool is_heading(std::string_view tag) { return tag.size() == 2 && tag[0] == 'h' && tag[1] >= '1' && tag[1] <= '6'; }
SUBAGENTD_DEFER(libxml, xmlInitParser);
SUBAGENTD_DEFER(libxml, htmlCtxtReadIO);
SUBAGENTD_DEFER(libxml, htmlFreeParserCtxt);
#if LIBXML_VERSION >= 21100
SUBAGENTD_DEFER(libxml, htmlNewSAXParserCtxt);
#else
SUBAGENTD_DEFER(libxml, htmlNewParserCtxt);
#endif

const char* chars(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

/// Takes libxml2's list of names and values.
std::optional<std::string_view> attribute(const xmlChar** pairs, std::string_view name) {
  for (; pairs != nullptr && pairs[0] != nullptr; pairs += 2) {
    if (chars(pairs[0]) == name) return pairs[1] != nullptr ? chars(pairs[1]) : "";
  }
  return std::nullopt;
}

/// Holds back spaces, line ends and opening marks until text follows, so that empty elements leave nothing.
class Layout {
 public:
  void write(std::string_view word) {
    if (!text_.empty()) text_.append(line_ends_ > 0 ? std::string(line_ends_, '\n') : gap_);
    text_.append(line_mark_).append(marks_).append(word);
    line_ends_ = 0;
    gap_.clear();
    line_mark_.clear();
    marks_.clear();
  }

  void write_words(std::string_view words) {
    while (!words.empty()) {
      const auto length = std::min(words.find_first_of(" \t\r\n\f"), words.size());
      if (length > 0) write(words.substr(0, length));
      if (length < words.size() && gap_.empty()) gap_ = " ";
      words.remove_prefix(std::min(length + 1, words.size()));
    }
  }

  void end_line(std::size_t count) { line_ends_ = std::max(line_ends_, count); }
  void add_line_end() { line_ends_ = std::min<std::size_t>(line_ends_ + 1, 2); }
  void separate(std::string_view gap) { gap_ = gap; }
  void mark_line(std::string mark) { line_mark_ = std::move(mark); }
  void open(std::string_view mark) { marks_ += mark; }

  void close(std::string_view opening, std::string_view closing) {
    if (marks_.ends_with(opening)) return marks_.resize(marks_.size() - opening.size());
    text_ += closing;
  }

  std::string& text() { return text_; }

 private:
  std::string text_;
  std::size_t line_ends_ = 0;
  std::string gap_;
  std::string line_mark_;
  std::string marks_;
};

/// Works from the parser's events, so that no tree is built, and nothing recurses however deep the page is.
class Converter {
 public:
  Converter(std::string_view html, std::optional<Url> page, std::stop_token stop)
      : unread_(html), base_(std::move(page)), stop_(std::move(stop)) {}

  HtmlText run() {
    [[maybe_unused]] static const bool started = (xmlInitParser(), true);
    htmlSAXHandler events{};
    events.startElement = [](void* self, const xmlChar* tag, const xmlChar** pairs) {
      of(self).start(chars(tag), pairs);
    };
    events.endElement = [](void* self, const xmlChar* tag) { of(self).end(chars(tag)); };
    events.characters = [](void* self, const xmlChar* text, int size) {
      of(self).add({chars(text), static_cast<std::size_t>(size)});
    };
    events.ignorableWhitespace = events.characters;
    const auto read = [](void* self, char* buffer, int room) { return of(self).read(buffer, room); };

    const std::unique_ptr<htmlParserCtxt, ReleaseWith<htmlFreeParserCtxt>> parser(new_parser(events));
    constexpr int options =
        HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC;
    if (parser) htmlCtxtReadIO(parser.get(), read, nullptr, this, nullptr, "UTF-8", options);
    return {std::move(out_.text()), unread_.empty() && !is_full()};
  }

 private:
  static Converter& of(void* self) { return *static_cast<Converter*>(self); }

  htmlParserCtxtPtr new_parser(const htmlSAXHandler& events) {
#if LIBXML_VERSION >= 21100
    return htmlNewSAXParserCtxt(&events, this);
#else
    auto* parser = htmlNewParserCtxt();
    if (parser == nullptr) return nullptr;
    *parser->sax = events;
    parser->userData = this;
    return parser;
#endif
  }

  /// The parser asks for a few KiB at a time, so to end its input is to stop it wherever it is.
  int read(char* buffer, int room) {
    if (is_full() || stop_.stop_requested() || std::chrono::steady_clock::now() > deadline_) return 0;
    const auto count = unread_.copy(buffer, static_cast<std::size_t>(room));
    unread_.remove_prefix(count);
    return static_cast<int>(count);
  }

  bool is_full() { return out_.text().size() >= max_html_text_bytes; }

  void add(std::string_view text) {
    if (hidden_depth_ > 0 || is_full()) return;
    if (pre_depth_ == 0) return out_.write_words(text);
    if (std::exchange(is_at_pre_start_, false) && text.starts_with('\n')) text.remove_prefix(1);
    if (!text.empty()) out_.write(text);
  }

  void start(std::string_view tag, const xmlChar** pairs) {
    // The `hidden` attribute is not heeded: tabs, and pages that are streamed, keep their real content behind it.
    if (hidden_depth_ > 0 || is_among(unseen, tag)) {
      ++hidden_depth_;
    } else if (tag == "pre") {
      start_pre();
    } else if (pre_depth_ > 0) {
      if (tag == "br") add("\n");
    } else if (!lay_out(tag)) {
      start_special(tag, pairs);
    }
  }

  void end(std::string_view tag) {
    if (hidden_depth_ > 0) {
      --hidden_depth_;
    } else if (tag == "pre" && pre_depth_ > 0) {
      end_pre();
    } else if (pre_depth_ > 0) {
      // Some highlighters make each line an element.
      if (tag == "div" && !out_.text().ends_with('\n') && !is_at_pre_start_) add("\n");
    } else if (!lay_out(tag)) {
      end_special(tag);
    }
  }

  /// For the tags that only break lines, the same at both ends. Inside a link or a cell, nothing does.
  bool lay_out(std::string_view tag) {
    const bool is_paragraph = is_among(paragraphs, tag);
    if (!is_paragraph && !is_among(lines, tag)) return false;
    if (!link_.empty() || (is_in_cell_ && (tag == "p" || tag == "div"))) {
      add(" ");
    } else {
      out_.end_line(is_paragraph && lists_.empty() ? 2 : 1);
    }
    return true;
  }

  void start_special(std::string_view tag, const xmlChar** pairs) {
    if (is_heading(tag)) {
      out_.end_line(2);
      out_.mark_line(std::string(static_cast<std::size_t>(tag[1] - '0'), '#') + ' ');
    } else if (tag == "ul" || tag == "ol") {
      out_.end_line(lists_.empty() ? 2 : 1);
      lists_.push_back(tag == "ol" ? 1 : 0);
    } else if (tag == "li") {
      start_item();
    } else if (tag == "td" || tag == "th") {
      start_cell();
    } else if (tag == "br") {
      out_.add_line_end();
    } else if (tag == "a") {
      start_link(attribute(pairs, "href").value_or(""));
    } else if (const auto alt = text::trim(attribute(pairs, "alt").value_or("")); tag == "img" && !alt.empty()) {
      add(fmt::format("(image: {})", alt));
    } else if (is_among(code_spans, tag)) {
      out_.open("`");
    } else if (tag == "base" && base_) {
      base_ = base_->follow(attribute(pairs, "href").value_or("")).value_or(*base_);
    }
  }

  void end_special(std::string_view tag) {
    if (is_heading(tag) || tag == "li") {
      out_.mark_line("");
      out_.end_line(tag == "li" ? 1 : 2);
    } else if ((tag == "ul" || tag == "ol") && !lists_.empty()) {
      lists_.pop_back();
      out_.end_line(lists_.empty() ? 2 : 1);
    } else if (tag == "td" || tag == "th") {
      end_cell();
    } else if (tag == "a") {
      end_link();
    } else if (is_among(code_spans, tag)) {
      out_.close("`", "`");
    }
  }

  void start_item() {
    const auto indent = 2 * (std::clamp<std::size_t>(lists_.size(), 1, max_indent_levels) - 1);
    const bool is_numbered = !lists_.empty() && lists_.back() > 0;
    out_.end_line(1);
    out_.mark_line(std::string(indent, ' ') + (is_numbered ? fmt::format("{}. ", lists_.back()++) : "- "));
  }

  void start_cell() {
    is_in_cell_ = true;
    cell_start_ = out_.text().size();
    out_.separate(" | ");
  }

  void end_cell() {
    is_in_cell_ = false;
    if (out_.text().size() == cell_start_) out_.write("");  // An empty cell still holds its column.
  }

  void start_link(std::string_view reference) {
    end_link();
    if (!base_ || reference.empty() || reference.starts_with('#') || is_full()) return;
    const auto target = base_->follow(reference);
    if (!target) return;
    link_ = target->text;
    out_.open("[");
  }

  void end_link() {
    if (!link_.empty()) out_.close("[", fmt::format("]({})", std::exchange(link_, "")));
  }

  void start_pre() {
    if (pre_depth_++ > 0) return;
    out_.end_line(2);
    out_.open("```\n");
    is_at_pre_start_ = true;
  }

  void end_pre() {
    if (--pre_depth_ > 0) return;
    out_.close("```\n", out_.text().ends_with('\n') ? "```" : "\n```");
    out_.end_line(2);
  }

  std::string_view unread_;
  std::optional<Url> base_;
  std::stop_token stop_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + html_time_limit;
  Layout out_;
  std::size_t hidden_depth_ = 0;
  std::size_t pre_depth_ = 0;
  bool is_at_pre_start_ = false;
  bool is_in_cell_ = false;
  std::size_t cell_start_ = 0;
  std::vector<std::size_t> lists_;  ///< The next number of each open list; 0 for one with bullets.
  std::string link_;
};

}  // namespace

HtmlText html_to_text(std::string_view html, std::optional<Url> page, std::stop_token stop) {
  return Converter(html, std::move(page), std::move(stop)).run();
}

}  // namespace subagentd::tools
