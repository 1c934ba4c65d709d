import pytest


@pytest.fixture(autouse=True)
def a_txt(daemon):
    path = daemon.workspace / "a.txt"
    path.write_text("marmalade\n")
    return path
