#pragma once

#include "protocol/messages/options.hpp"

/// Getting a model, and finding out what is amiss.
namespace subagentd::protocol {

struct VendorInfo {
  std::string name;
  std::string key_variable;
  bool has_key = false;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("keyVariable", self.key_variable);
    field("hasKey", self.has_key);
  }
};

struct ModelOffer {
  std::string source;
  std::string description;
  std::string hub;
  std::string folder;

  static void fields(auto& self, auto&& field) {
    field("source", self.source, "What setup/download fetches by default.");
    field("description", self.description, "Its size, its licence and what it needs, to ask consent with.");
    field("hub", self.hub, "Where it would come from.");
    field("folder", self.folder, "Where it would go.");
  }
};

struct SurveySetup {
  static constexpr std::string_view method = "setup/survey";
  static constexpr std::string_view summary = "Says which model would be used, and how else to get one.";
  struct Reply {
    std::optional<std::string> model;
    std::string explanation;
    bool has_provider = false;
    std::vector<VendorInfo> vendors;
    ModelOffer offer;
    std::optional<std::string> server;
    std::string server_folder;
    std::string settings_file;
    Mode mode = Mode::ask;

    static void fields(auto& self, auto&& field) {
      field("model", self.model, "The default, as provider/id. Absent if there is none.");
      field("explanation", self.explanation, "How it was chosen, or why there is none.");
      field("hasProvider", self.has_provider, "If so and there is no model, the settings need mending.");
      field("vendors", self.vendors, "Those that need only a key.");
      field("offer", self.offer);
      field("server", self.server, "llama.cpp's server, if it is installed.");
      field("serverFolder", self.server_folder, "Where to install it, as bin/llama-server, for this program alone.");
      field("settingsFile", self.settings_file);
      field("mode", self.mode, "That of a new session.");
    }
  };

  std::optional<std::string> workspace;

  static void fields(auto& self, auto&& field) { field("workspace", self.workspace, "Default: the home folder."); }
};

struct DownloadModel {
  static constexpr std::string_view method = "setup/download";
  static constexpr std::string_view summary = "Downloads a model for llama.cpp. Ask the user first. It resumes.";
  struct Reply {
    std::string model;
    std::string path;

    static void fields(auto& self, auto&& field) {
      field("model", self.model, "As provider/id.");
      field("path", self.path);
    }
  };

  std::optional<std::string> source;

  static void fields(auto& self, auto&& field) {
    field("source", self.source, "OWNER/REPOSITORY/FILE.gguf on Hugging Face. Default: that of setup/survey's offer.");
  }
};

struct DownloadProgress {
  static constexpr std::string_view method = "setup/progress";
  static constexpr std::string_view summary = "Sent by the daemon to whoever called setup/download.";

  std::int64_t bytes = 0;
  std::int64_t total_bytes = 0;

  static void fields(auto& self, auto&& field) {
    field("bytes", self.bytes);
    field("totalBytes", self.total_bytes);
  }
};

struct RegisterWithJetBrains {
  static constexpr std::string_view method = "setup/jetbrains";
  static constexpr std::string_view summary = "Adds `subagentd acp` to ~/.jetbrains/acp.json, keeping what is there.";
  struct Reply {
    std::string path;
    static void fields(auto& self, auto&& field) { field("path", self.path); }
  };

  std::string program;

  static void fields(auto& self, auto&& field) { field("program", self.program, "The absolute path of subagentd."); }
};

struct Check {
  std::string name;
  bool passed = false;
  std::string finding;
  std::optional<std::string> cure;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("passed", self.passed);
    field("finding", self.finding);
    field("cure", self.cure, "Unless the finding itself says what to do.");
  }
};

struct RunChecks {
  static constexpr std::string_view method = "setup/check";
  static constexpr std::string_view summary = "Tries the settings, the programs, the sandbox, and a real tool call.";
  struct Reply {
    std::vector<Check> checks;
    static void fields(auto& self, auto&& field) { field("checks", self.checks); }
  };

  std::string workspace;
  std::optional<std::string> model;

  static void fields(auto& self, auto&& field) {
    field("workspace", self.workspace);
    field("model", self.model, "Default: that of the settings. It is sent one small request.");
  }
};

}  // namespace subagentd::protocol
