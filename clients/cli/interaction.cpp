#include "cli/interaction.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/terminal.hpp"
#include "protocol/text.hpp"

namespace subagentd::cli {

Result<void> confirm(std::string_view question, std::string_view consequence) {
  const auto answer = ask_line(harmless(question) + " y/n > ");
  if (!answer)
    return failure(ErrorCode::denied, "{}: there is no terminal to ask at. --yes agrees without asking.", consequence);
  if (text::lower(*answer) == "y" || text::lower(*answer) == "yes") return {};
  return failure(ErrorCode::denied, "{}.", consequence);
}

bool run_in_foreground(std::vector<std::string> arguments) {
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t at = 0; at < arguments.size(); ++at) pointers[at] = arguments[at].data();
  pid_t pid = 0;
  int status = 0;
  return posix_spawnp(&pid, pointers[0], nullptr, nullptr, pointers.data(), environ) == 0 &&
         waitpid(pid, &status, 0) == pid && status == 0;
}

}  // namespace subagentd::cli
