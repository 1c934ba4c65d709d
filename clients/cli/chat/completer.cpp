#include "cli/chat/completer.hpp"

#include "cli/chat/chat.hpp"

namespace subagentd::cli::chat {
namespace {

using namespace protocol;

CompletePrompt request_for(const std::string& workspace, std::string_view text) {
  CompletePrompt request;
  request.workspace = workspace;
  request.text = text;
  return request;
}

}  // namespace

void Completer::suggest(const std::string& workspace, std::string_view text) {
  list_.wanted = request_for(workspace, text);
  list_.is_entered = false;
  if (under_way_.expired()) ask();
}

void Completer::suggest_now(const std::string& workspace, std::string_view text) {
  if (is_open() && list_.made_for == text) return;
  list_.wanted = request_for(workspace, text);
  fill(link_.call(*list_.wanted));
}

void Completer::ask() {
  const auto asked = std::make_shared<std::string>(list_.wanted->text);
  under_way_ = asked;
  link_.send(*list_.wanted, [this, asked](const Result<CompletePrompt::Reply>& reply) {
    if (!list_.wanted) return;
    if (list_.wanted->text != *asked) return ask();
    if (!is_open() || list_.made_for != *asked) fill(reply);
  });
}

void Completer::fill(const Result<CompletePrompt::Reply>& reply) {
  const auto& text = list_.made_for = list_.wanted->text;
  list_.selected = 0;
  list_.choices = commands_starting(text);
  list_.typed_bytes = text.size();
  if (!reply || reply->items.empty() || !text.ends_with(reply->typed)) return;
  list_.typed_bytes = reply->typed.size();
  for (const auto& item : reply->items) list_.choices.push_back({item.text, item.description.value_or(""), item.text});
}

bool Completer::move(const Key& key) {
  const auto place = moved(list_.selected, list_.choices.size(), key);
  if (!place) return false;
  list_.selected = *place;
  list_.is_entered = true;
  return true;
}

void Completer::accept(LineEditor& editor) {
  if (is_open() && editor.before_cursor() == list_.made_for) {
    const auto text = one_line(list_.choices[list_.selected].value);
    editor.replace(list_.typed_bytes, text.ends_with('/') || text.ends_with(' ') ? text : text + ' ');
  }
  close();
}

}  // namespace subagentd::cli::chat
