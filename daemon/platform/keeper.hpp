#pragma once

#include "platform/keeper_order.hpp"

/// Every command has a keeper: a process that starts it, inherits whatever detaches itself from it, and ends all of
/// that when the command exits or its line to us closes. The kernel closes the line however we die.
///
/// Keepers are forked from one small copy of this program that is started with the first command and leaves when we do.
/// To fork the daemon itself would take longer the more it holds. The latest keeper stays for the next command.
namespace subagentd::keeper {

/// Starts a command, and gives the line to its keeper. Shut that down to end the command. It becomes readable once
/// every process has gone, with the command's wait status as an int. Call it on the loop.
Result<Fd> start(Order order, const Fd& output, const Fd& errors, const Fd& input);

/// Given this as its only argument, the program must do nothing but `serve`.
inline constexpr std::string_view argument = "--keep-commands";
int serve();

}  // namespace subagentd::keeper
