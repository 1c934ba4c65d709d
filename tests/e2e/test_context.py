"""What agents are given besides their prompts: rule files, skills and knowledge."""

from support.model import call, task


def test_rule_files_reach_the_root_and_its_subagents(world, model):
    world.write("AGENTS.md", "\ufeffPROJECT-RULE\r\n")
    world.write("CLAUDE.md", "UNUSED-RULE")
    world.write(world.home / ".verdent/VERDENT.md", "USER-RULE")
    model.on("job", "ok")
    world.use(task("job", "explore"))
    for request in model.requests:
        assert request.system.index("USER-RULE") < request.system.index('<rules from="AGENTS.md">\nPROJECT-RULE\n<')
        assert "UNUSED-RULE" not in request.system


def test_the_vendors_files_stand_in_where_there_is_no_agents_md(world, model):
    world.write("CLAUDE.md", "SAME-RULE")
    world.write("GEMINI.md", "SAME-RULE\n")
    world.write(".github/copilot-instructions.md", "COPILOT-RULE")
    world.write(".cursor/rules/always.mdc", "---\nalwaysApply: true\n---\nALWAYS-RULE")
    world.write(".cursor/rules/css.mdc", "---\nglobs: *.css\nalwaysApply: false\n---\nCSS-RULE")
    world.use(call("list"))
    system = model.requests[0].system
    assert [system.count(text) for text in ("SAME-RULE", "COPILOT-RULE", "ALWAYS-RULE", "CSS-RULE")] == [1, 1, 1, 0]
    assert "globs: *.css" in system


def test_a_workspace_below_its_repositorys_root_has_that_roots_rules(world, model):
    world.commit(**{"AGENTS.md": "ROOT-RULE", "app/AGENTS.md": "APP-RULE"})
    model.on("go", "ok")
    world.cli("run", "--workspace", "app", "go")
    assert model.requests[0].system.index("ROOT-RULE") < model.requests[0].system.index("APP-RULE")


def test_a_nested_rule_file_comes_once_with_the_first_file_below_it(world, model):
    for name in ("api/v1/a", "api/b", "web/c"):
        world.write(name, "text")
    world.write("api/AGENTS.md", "API-RULE")
    model.on("go", *[call("read", path=name) for name in ("web/c", "api/v1/a", "api/b")], "ok")
    world.run("go")
    assert ["API-RULE" in result for result in model.requests[-1].results] == [False, True, False]
    assert "API-RULE" not in model.requests[0].system


def test_a_rule_file_that_links_out_of_the_workspace_waits_for_trust(world, model):
    (world.workspace / "AGENTS.md").symlink_to(world.write(world.home / "diary", "PRIVATE-TEXT"))
    model.on("go", "ok")
    assert "subagentd trust" in world.cli("run", "go").stderr
    assert "PRIVATE-TEXT" not in model.requests[-1].raw
    world.cli("trust", "--yes")
    world.cli("run", "go")
    assert "PRIVATE-TEXT" in model.requests[-1].system


def test_a_skill_is_listed_and_loads_on_demand_with_its_files(world, model):
    folder = world.home / ".claude/skills/pdf"
    world.write(folder / "SKILL.md", "---\nname: pdf\ndescription: Fills forms.\n---\nSKILL-BODY, see forms.md")
    world.write(folder / "forms.md", "FORMS-TEXT")
    body, forms, unknown = world.use(
        call("skill", name="PDF"), call("read", path=str(folder / "forms.md")), call("skill", name="pfd")
    )
    assert "- pdf: Fills forms." in model.requests[0].system and "SKILL-BODY" not in model.requests[0].raw
    assert "SKILL-BODY" in body and str(folder) in body and "FORMS-TEXT" in forms and 'mean "pdf"' in unknown

    world.agent("filler", skills=["pdf"])
    world.use(call("list"), agent="filler")
    assert "SKILL-BODY" in model.requests[-1].system


def look_up(world, *queries):
    return world.use(*[call("knowledge", query=query) for query in queries], agent="expert")


def test_knowledge_is_searched_in_english_and_chinese_and_kept_current(world):
    world.agent("expert", knowledge=["kb"])
    world.write("kb/refunds.md", "Filler.\n\n" * 300 + "Refunds are issued within 14 days.\n")
    old = world.write("kb/深/支付.md", "支付失败时，系统会自动重试三次。\n")
    world.write("kb/other.md", "重新尝试 and 付支 are other words.\n")
    world.write("kb/.env", "refund TOKEN")

    stemmed, two_characters, sentence, syntax = look_up(world, "refund", "重试", "支付失败怎么办", 'NEAR( "* OR')

    assert stemmed.startswith("[kb/refunds.md:") and "14 days" in stemmed and "TOKEN" not in stemmed
    assert two_characters.startswith("[kb/深/支付.md:1]") and "other.md" not in two_characters
    assert sentence.startswith("[kb/深/支付.md:1]") and "Nothing matches" in syntax

    old.unlink()
    world.write("kb/refunds.md", "Refunds take 30 days.")
    changed, removed = look_up(world, "refund", "重试")
    assert "30 days" in changed and "14 days" not in changed and "Nothing matches" in removed


def test_knowledge_is_closed_to_every_other_agent(world, model):
    world.agent("expert", knowledge=["kb"])
    world.write("kb/a.md", "PRIVATE-TEXT")
    results = world.use(
        call("knowledge", query="private"),
        call("read", path="kb/a.md"),
        call("grep", pattern="PRIVATE"),
        call("bash", command="cat kb/a.md"),
        call("bash", command="grep -r PRIVATE ."),
        call("bash", command="perl -pe1 kb/a.md"),
        mode="auto",
    )
    assert "knowledge" not in model.requests[0].tools and "private knowledge" in results[1]
    assert not any("PRIVATE-TEXT" in result for result in results)
    assert "PRIVATE-TEXT" in world.use(call("read", path="kb/a.md"), agent="expert")[0]


def test_a_projects_knowledge_outside_the_workspace_waits_for_trust(world):
    world.write(world.home / "docs/a.md", "PRIVATE-TEXT")
    world.agent("expert", knowledge=["~/docs"])
    assert "no knowledge base" in look_up(world, "private")[0]
    world.cli("trust", "--yes")
    assert "PRIVATE-TEXT" in look_up(world, "private")[0]
