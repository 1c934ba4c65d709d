#pragma once

#include "engine/forest.hpp"
#include "engine/services.hpp"
#include "protocol/messages/history_methods.hpp"
#include "protocol/messages/usage_methods.hpp"

namespace subagentd {

/// Views of stored sessions, and their removal. It reads the store and loads no tree, so it also sees trees that
/// another process has open. Use it on the loop; the work runs off it.
class History {
 public:
  History(Forest& forest, Store& store, DataFolder data) : forest_(forest), store_(store), data_(std::move(data)) {}

  Task<Result<protocol::ListSessions::Reply>> handle(protocol::ListSessions query, std::stop_token stop);
  Task<Result<protocol::ExportSession::Reply>> handle(protocol::ExportSession request, std::stop_token stop);
  Task<Result<protocol::ReportUsage::Reply>> handle(protocol::ReportUsage query, std::stop_token stop);
  Task<Result<protocol::RenderReport::Reply>> handle(protocol::RenderReport query, std::stop_token stop);
  Task<Result<void>> handle(protocol::DeleteSession request, std::stop_token stop);
  Task<Result<protocol::PruneSessions::Reply>> handle(protocol::PruneSessions request, std::stop_token stop);

  /// Until stopped: applies the user's `keep_days`, and does in quiet moments what a query would have to wait for.
  Task<> keep_up(Environment env, std::stop_token stop);

 private:
  /// Waits for its turn, and until the digest holds all that is stored.
  Task<Result<Gate::Permit>> enter_digested(std::stop_token stop);
  Task<Result<void>> tidy(const Environment& env, std::stop_token stop);

  Forest& forest_;
  Store& store_;
  DataFolder data_;
  /// Long jobs pass one at a time: they share the workers with tools, and erasing would wait for a reader.
  Gate long_jobs_{1};
};

template <class Method>
concept HistoryMethod = requires(History history, Method params) { history.handle(params, std::stop_token()); };

}  // namespace subagentd
