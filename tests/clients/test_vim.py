import pytest
from editors.behaviour import Behaviour
from editors.editor import Vim, programs


@pytest.mark.parametrize("program", programs("VIMS"))
class TestVim(Behaviour):
    editor_type = Vim

    def test_options_are_checked_and_obeyed(self, editor):
        editor.ex("let g:subagentd_cmd = 'subagentd'")
        editor.command("open")
        editor.see("g:subagentd_cmd must be a list")
        editor.ex("unlet g:subagentd_cmd | let [g:subagentd_width, g:subagentd_side] = [40, 'left']")
        editor.command("open")
        assert editor.evaluate("[winwidth(0), win_screenpos(0)[1]]") == [40, 1]

    def test_completeopt_is_changed_only_in_the_prompt(self, editor):
        editor.ex("set completeopt=longest")
        editor.command("open")
        assert "noselect" in editor.evaluate("&completeopt")
        editor.command("close")
        assert editor.evaluate("&completeopt") == "longest"
