#pragma once

#include "protocol/messages/agent_methods.hpp"
#include "protocol/messages/change_methods.hpp"
#include "protocol/messages/daemon_methods.hpp"
#include "protocol/messages/editor_methods.hpp"
#include "protocol/messages/history_methods.hpp"
#include "protocol/messages/inbox_methods.hpp"
#include "protocol/messages/mcp_methods.hpp"
#include "protocol/messages/session_methods.hpp"
#include "protocol/messages/setup_methods.hpp"
#include "protocol/messages/usage_methods.hpp"
#include "protocol/messages/watch_methods.hpp"
#include "protocol/messages/workspace_methods.hpp"

namespace subagentd::protocol {

template <class... Methods>
struct MethodList {};

/// All that a client may send. The daemon's dispatch and openrpc.json are both made from this.
using Requests =
    MethodList<RunSession, CreateSession, PromptSession, WaitSession, CancelSession, UpdateSession, Subscribe,
               Unsubscribe, GetSession, ListSessions, DiffSession, UndoSession,                       //
               ExportSession, DeleteSession, PruneSessions, ReportUsage, RenderReport,                //
               RespondToApproval, RespondToQuestion, ListPending,                                     //
               ListAgents, GetAgent, CreateAgent, ImportAgent, DeleteAgent, ListPrompts, ListModels,  //
               ListGrants, TrustWorkspace, DistrustWorkspace, Explain, ListMcpServers,                //
               CompletePrompt, ReportUnsaved, PreviewApproval, CompareFile,                           //
               SurveySetup, DownloadModel, RegisterWithJetBrains, RunChecks,                          //
               WatchDaemon, UnwatchDaemon,                                                            //
               Initialize, Shutdown, Exit, CancelRequest, ConfigureConnection, GetStatus, StopDaemon, Discover>;

}  // namespace subagentd::protocol
