import pytest

POINTERS_TO_REAL_FILES = (
    "APPDATA",
    "CLAUDE_CONFIG_DIR",
    "CLINE_DATA_DIR",
    "CLINE_DIR",
    "CLINE_MCP_SETTINGS_PATH",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "KITE_DESKTOP_HOME",
    "LOCALAPPDATA",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
)


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    """A scratch home folder, so that no test here can touch a real config or state folder."""
    folder = tmp_path / "user"
    folder.mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(folder))
    for variable in POINTERS_TO_REAL_FILES:
        monkeypatch.delenv(variable, raising=False)
    return folder
