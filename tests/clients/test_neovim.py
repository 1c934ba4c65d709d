import pytest
from editors.behaviour import Behaviour
from editors.editor import Neovim, programs


@pytest.mark.parametrize("program", programs("NEOVIMS"))
class TestNeovim(Behaviour):
    editor_type = Neovim

    def test_checkhealth_names_the_model_and_faulty_agent_files(self, editor, world):
        world.write(".subagentd/agents/broken.md", "---\nmode: sometimes\n---\n")
        editor.ex("checkhealth subagentd")
        editor.see("is running", "scripted", "broken.md:")

    def test_options_are_checked_and_obeyed(self, editor):
        editor.ex("lua require('subagentd').setup({ wdith = 40 })")
        editor.command("open")
        editor.see('no option "wdith"')
        editor.ex("lua vim.g.subagentd = { width = 40, side = 'left' }")
        editor.command("open")
        assert editor.evaluate("[winwidth(0), win_screenpos(0)[1]]") == [40, 1]

    def test_subcommands_are_completed(self, editor):
        assert editor.evaluate("getcompletion('Subagentd mo', 'cmdline')") == ["mode", "model"]
        assert editor.evaluate("getcompletion('1,2Subagentd mode a', 'cmdline')") == ["ask", "auto"]
