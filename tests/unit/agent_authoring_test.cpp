#include <doctest/doctest.h>

#include <filesystem>

#include "catalog/authoring.hpp"

namespace subagentd {
namespace {

using protocol::AgentScope;

struct Folders {
  Folders() = default;
  Folders(const Folders&) = delete;
  Folders& operator=(const Folders&) = delete;
  ~Folders() { std::filesystem::remove_all(root); }

  static std::string make_root() {
    std::string name = std::filesystem::canonical(std::filesystem::temp_directory_path()) / "authoring-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    return name;
  }
  void write(std::string_view path, std::string_view content) const {
    REQUIRE(files::replace(files::join(workspace, path), content));
  }
  std::shared_ptr<const Catalog> load() const {
    return Catalog::load(env, workspace, [](auto, auto) { return false; });
  }

  std::string root = make_root();
  std::string workspace = root + "/project";
  Environment env{{{"HOME", root + "/home"}}};
};

TEST_CASE_FIXTURE(Folders, "a new agent keeps its text as text, and replaces nothing") {
  authoring::NewAgent wanted{"my-agent", "One: \"two\"\ntools: [bash]", "tools: [bash]\n---\nGo."};
  wanted.tools = {"Read"};
  const auto made = authoring::create(env, workspace, wanted);
  REQUIRE_MESSAGE(made, made.error().message);
  CHECK(made->agent.path == workspace + "/.subagentd/agents/my-agent.md");
  const auto catalog = load();
  const auto* agent = catalog->find("My-Agent").value();
  CHECK((agent->description == wanted.description && agent->prompt == wanted.prompt));
  CHECK(agent->tools.access_to("bash") == permission::Access::deny);

  CHECK(authoring::create(env, workspace, wanted).error().code == ErrorCode::conflict);
  for (const auto* name : {"", "My Agent", "a--b", "-a", "../a"}) {
    wanted.name = name;
    CHECK(authoring::create(env, workspace, wanted).error().code == ErrorCode::invalid_params);
  }
  CHECK(authoring::remove(*catalog, workspace, "my-agent").value() == made->agent.path);
  CHECK_FALSE(load()->find("my-agent"));
  CHECK_FALSE(authoring::remove(*catalog, workspace, "general"));
}

TEST_CASE_FIXTURE(Folders, "an import keeps the meaning that the file had in its own dialect") {
  write("other/.opencode/agent/a.md", "---\nname: C# Expert\ntools: {write: false}\nhooks: x\n---\nGo.");
  write("b.agent.md", "---\nname: C++ Expert\ntools: [edit]\n---\nGo.");
  const auto first = authoring::import_file(env, workspace, "other/.opencode/agent/a.md", AgentScope::user).value();
  const auto second = authoring::import_file(env, workspace, "b.agent.md", AgentScope::user).value();

  CHECK(first.agent.tools.at("edit") == permission::Access::deny);
  CHECK(first.agent.tools.at("bash") == permission::Access::available);
  CHECK(first.diagnostics.front().message.find("hooks") != std::string::npos);
  CHECK(second.agent.tools.at("write") == permission::Access::available);
  CHECK(second.agent.path == root + "/home/.config/subagentd/agents/c-expert-2.md");
  CHECK(authoring::import_file(env, workspace, "b.agent.md", AgentScope::user).error().code == ErrorCode::conflict);
}

TEST_CASE_FIXTURE(Folders, "a project's link cannot send a new agent elsewhere") {
  write("file", "");
  std::filesystem::create_directory_symlink(root, workspace + "/.subagentd");
  CHECK(authoring::create(env, workspace, {"a", "One.", "Go."}).error().code == ErrorCode::denied);
}

TEST_CASE_FIXTURE(Folders, "prompts and skills are found, and an unchanged catalogue is not read again") {
  write(".github/prompts/ship.prompt.md", "Ship it.");
  write(".claude/commands/fix.md", "Fix $ARGUMENTS.");
  write(".agents/skills/pdf/SKILL.md", "---\ndescription: PDFs\n---\nHow.");
  write(".agents/skills/pdf/samples/inner/SKILL.md", "Material.");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(workspace)) {
    std::filesystem::last_write_time(entry, entry.last_write_time() - std::chrono::minutes(1));
  }
  const auto catalog = load();
  CHECK((catalog->find_prompt("ship") && catalog->find_prompt("fix") && catalog->find_skill("PDF")));
  CHECK(catalog->skills().size() == 1);
  CHECK(load() == catalog);
}

}  // namespace
}  // namespace subagentd
