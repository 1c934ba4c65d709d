#pragma once

#include "protocol/json/writer.hpp"
#include "protocol/messages/options.hpp"

/// Methods about the connection and the daemon itself.
namespace subagentd::protocol {

inline constexpr std::string_view version = SUBAGENTD_VERSION;

/// A method whose parameters are those of another protocol: any are accepted, and none is read.
struct AnyParams : Empty {};

/// A reply that LSP requires to be null.
struct Null {};

struct Initialize : AnyParams {
  static constexpr std::string_view method = "initialize";
  static constexpr std::string_view summary = "As in LSP, and optional.";
  struct Reply {
    struct ServerInfo {
      std::string name;
      std::string version;

      static void fields(auto& self, auto&& field) {
        field("name", self.name);
        field("version", self.version);
      }
    };
    Empty capabilities;
    ServerInfo server_info;

    static void fields(auto& self, auto&& field) {
      field("capabilities", self.capabilities);
      field("serverInfo", self.server_info);
    }
  };
};

struct Shutdown : AnyParams {
  static constexpr std::string_view method = "shutdown";
  static constexpr std::string_view summary = "As in LSP: this connection takes no more requests. Sessions go on.";
  using Reply = Null;
};

struct Exit : AnyParams {
  static constexpr std::string_view method = "exit";
  static constexpr std::string_view summary = "As in LSP: closes this connection. Sessions go on.";
};

struct CancelRequest {
  static constexpr std::string_view method = "$/cancelRequest";
  static constexpr std::string_view summary =
      "As in LSP. It cancels the work of session/run; of session/wait, the wait.";

  RawJson id;

  static void fields(auto& self, auto&& field) { field("id", self.id); }
};

enum class Dialect : std::uint8_t { native, acp };
constexpr auto names_of(Dialect) { return names("native", "acp"); }

struct ConfigureConnection {
  static constexpr std::string_view method = "connection/configure";
  static constexpr std::string_view summary = "Says who is calling. After the reply, the framing is chosen anew.";
  using Reply = Empty;

  std::optional<Variables> env;
  std::optional<std::string> cwd;
  std::optional<Dialect> protocol;

  static void fields(auto& self, auto&& field) {
    field("env", self.env, "For the requests that bring none.");
    field("cwd", self.cwd, "What a relative workspace is relative to.");
    field("protocol", self.protocol, "What the connection speaks from here on.");
  }
};

struct GetStatus : Empty {
  static constexpr std::string_view method = "daemon/status";
  static constexpr std::string_view summary = "Describes the daemon.";
  struct Reply {
    std::string version;
    std::int64_t built_ms = 0;
    std::int64_t pid = 0;
    std::int64_t uptime_ms = 0;
    std::int64_t clients = 0;
    std::int64_t running_turns = 0;
    std::int64_t running_jobs = 0;
    std::int64_t pending = 0;
    std::optional<std::string> socket;
    std::string data_folder;
    std::string log_file;

    static void fields(auto& self, auto&& field) {
      field("version", self.version);
      field("builtMs", self.built_ms, "The executable's modification time, which orders builds of one version.");
      field("pid", self.pid);
      field("uptimeMs", self.uptime_ms);
      field("clients", self.clients, "The caller included.");
      field("runningTurns", self.running_turns, "Those of subagents included.");
      field("runningJobs", self.running_jobs, "Commands that run in the background.");
      field("pending", self.pending, "Approvals and questions that wait for an answer.");
      field("socket", self.socket, "Absent under --standalone.");
      field("dataFolder", self.data_folder);
      field("logFile", self.log_file);
    }
  };
};

struct StopDaemon {
  static constexpr std::string_view method = "daemon/stop";
  static constexpr std::string_view summary = "Interrupts running turns, stores them, and closes every connection.";
  struct Reply {
    bool stopping = false;
    static void fields(auto& self, auto&& field) { field("stopping", self.stopping); }
  };

  std::optional<bool> only_if_idle;

  static void fields(auto& self, auto&& field) {
    field("onlyIfIdle", self.only_if_idle, "Stay if a turn is running or another client is connected.");
  }
};

struct Discover : Empty {
  static constexpr std::string_view method = "rpc.discover";
  static constexpr std::string_view summary = "Gives this document.";
  using Reply = RawJson;
};

}  // namespace subagentd::protocol
