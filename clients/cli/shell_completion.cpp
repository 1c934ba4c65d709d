#include <algorithm>
#include <filesystem>

#include "cli/connection.hpp"
#include "cli/syntax.hpp"
#include "cli/terminal.hpp"
#include "protocol/messages/history_methods.hpp"
#include "protocol/messages/methods.hpp"

namespace subagentd::cli {
namespace {

using namespace protocol;

constexpr std::size_t description_columns = 70;

/// Where the words before the cursor have led.
struct Place {
  const CommandSyntax* command = nullptr;
  const OptionSyntax* wants_value = nullptr;
  std::size_t positionals = 0;
  std::string workspace = ".";
};

template <class Item>
const Item* find_in(const std::vector<Item>& items, const auto& matches) {
  const auto found = std::ranges::find_if(items, matches);
  return found == items.end() ? nullptr : &*found;
}

Place place_after(const CommandSyntax& program, std::span<const std::string> words) {
  Place place{&program};
  for (const auto& word : words) {
    const auto is_its_flag = [&](const OptionSyntax& each) { return std::ranges::count(each.flags, word) > 0; };
    const auto is_its_name = [&](const CommandSyntax& each) { return each.name == word; };
    if (const auto* valued = std::exchange(place.wants_value, nullptr)) {
      if (valued->name == "workspace") place.workspace = word;
    } else if (const auto* option = find_in(place.command->options, is_its_flag)) {
      if (!option->value.empty()) place.wants_value = option;
    } else if (const auto* command = find_in(place.command->commands, is_its_name)) {
      place.command = command;
      place.positionals = 0;
    } else if (!word.starts_with('-')) {
      ++place.positionals;
    }
  }
  return place;
}

class Completions {
 public:
  Completions(Host& host, Place place, std::string_view typed) : host_(host), place_(std::move(place)), typed_(typed) {}

  std::string lines() && {
    if (place_.wants_value != nullptr) {
      add_values(*place_.wants_value);
    } else if (typed_.starts_with('-')) {
      add_flags();
    } else {
      for (const auto& command : place_.command->commands) add(command.name, command.description);
      std::size_t index = 0;
      for (const auto& option : place_.command->options) {
        if (option.is_positional && index++ == place_.positionals) add_values(option);
      }
    }
    return std::move(lines_);
  }

 private:
  void add(std::string_view word, std::string_view description) {
    if (word.starts_with(typed_))
      lines_ += fmt::format("{}\t{}\n", one_line(word), fit(description, description_columns));
  }

  void add_flags() {
    for (const auto& option : place_.command->options) {
      for (const auto& flag : option.flags) add(flag, option.description);
    }
  }

  void add_values(const OptionSyntax& option) {
    for (const auto& choice : option.choices) add(choice, "");
    if (option.value == "DIR") lines_ = ":folders\n";
    if (option.value == "PATH" || option.value == "FILE" || option.name == "path" || option.name == "file")
      lines_ = ":files\n";
    if (option.name == "method") add_methods(Requests());
    if (option.name == "session") add_sessions();
    if (option.name == "agent" || (option.name == "name" && option.is_required)) add_agents();
  }

  template <class... Methods>
  void add_methods(MethodList<Methods...> /*methods*/) {
    (add(Methods::method, Methods::summary), ...);
  }

  void add_sessions() {
    for (const auto& session : ask(ListSessions{.workspace = workspace()}).sessions)
      add(session.session_id, session.title);
  }

  void add_agents() {
    for (const auto& agent : ask(ListAgents{workspace()}).agents) add(agent.name, agent.description);
  }

  std::string workspace() const {
    std::error_code ignored;
    return std::filesystem::absolute(place_.workspace, ignored);
  }

  /// Pressing Tab starts no daemon, and shows no error.
  template <class Method>
  typename Method::Reply ask(const Method& request) {
    return host_.connect(Target::running_daemon)
        .and_then([&](int descriptor) { return Connection(descriptor).call(request); })
        .value_or(typename Method::Reply());
  }

  Host& host_;
  Place place_;
  std::string_view typed_;
  std::string lines_;
};

}  // namespace

Outcome print_completions(Host& host, const CommandSyntax& program, const std::vector<std::string>& words) {
  if (words.empty()) return ExitCode::bad_usage;
  const auto place = place_after(program, std::span(words).first(words.size() - 1));
  return succeed_with(Completions(host, place, words.back()).lines());
}

}  // namespace subagentd::cli
