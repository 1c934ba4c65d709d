from contextlib import closing

import pytest
import scenario as script
from editors.editor import Neovim, Vim, only_session, programs
from editors.tmux import Tmux
from support.world import BINARY


@pytest.mark.parametrize("vim", programs("VIMS"))
@pytest.mark.parametrize("neovim", programs("NEOVIMS"))
def test_a_session_outlives_neovim_is_approved_in_chat_and_is_shown_whole_in_vim(world, scenario, neovim, vim):
    assert world.daemon_pid() is None
    with closing(Neovim(world, neovim)) as editor:
        editor.say(script.REVIEW)
        editor.see("fixer asks")
        editor.quit()

    session = only_session(world)
    with closing(Tmux(world, [BINARY, "chat", "--session", session], {"LANG": "C.UTF-8"})) as chat:
        chat.see("main › coordinator › fixer asks", "Allow?")
        chat.type("y\r")
        chat.see(without=["Allow?"])

    with closing(Vim(world, vim, rows=70)) as editor:
        editor.command("attach", session)
        editor.see(f"❯ {script.REVIEW}", "✓ code-reviewer", "✓ coordinator", "✓ fixer", "● explore", "Looking through")
        assert scenario.file.read_text() == script.AFTER
        editor.go_to("● explore")
        editor.press("s")
        editor.see(script.SUMMARY)
        editor.press("zR")
        editor.see(script.REVIEWED, "✓ Edit parser.py", script.FIXED, "■ cancelled after", "changed: parser.py")
        assert editor.errors() == []
