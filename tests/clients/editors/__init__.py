"""Real Neovim and Vim in tmux, and the tests that both plugins must pass."""

import pytest

pytest.register_assert_rewrite("editors.behaviour")
