import json
import threading

import pytest

from kite_desktop.accounts.settings import Settings
from kite_desktop.base.errors import UserError
from kite_desktop.base.files import write_atomically

EDITED = {"profiles": ["personal", "HUF"], "default_profile": " Huf", "callback_port": "21102"}


def test_settings_survive_being_saved(tmp_path):
    settings = Settings.load(tmp_path)
    settings.profiles, settings.welcomed = ["huf"], True
    settings.save()
    assert Settings.load(tmp_path) == settings
    assert json.loads((tmp_path / "settings.json").read_bytes())["format"] == 1


def test_a_slow_save_never_undoes_a_later_one(tmp_path, monkeypatch):
    settings = Settings.load(tmp_path)
    later = threading.Thread(target=settings.save)

    def write_slowly(file, content):
        monkeypatch.undo()
        settings.profiles = ["huf"]
        later.start()
        later.join(0.2)  # its chance to overtake
        write_atomically(file, content)

    monkeypatch.setattr("kite_desktop.accounts.settings.write_atomically", write_slowly)
    settings.save()
    later.join()
    assert Settings.load(tmp_path).profiles == ["huf"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_is_read_as_editors_save_it_and_people_type_it(tmp_path, encoding):
    (tmp_path / "settings.json").write_bytes(f"{json.dumps(EDITED)}\r\n".encode(encoding))
    settings = Settings.load(tmp_path)
    assert (settings.resolve_profile(None), settings.callback_port) == ("huf", 21102)


def test_an_empty_file_means_the_defaults(tmp_path):
    (tmp_path / "settings.json").write_text("\n")
    assert Settings.load(tmp_path).resolve_profile(None) == "practice"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": 2, "theme": "dark"}', "a newer Kite Desktop"),
        ('{"profiles": ["huf"], "default_profile": "hof"}', "default_profile: must be one of"),
        ('{"profiles": ["practice"]}', "profiles.0: must be up to 32 letters"),
        ('{"callback_port": 80}', "callback_port: must be greater than or equal to 1024"),
        ('{"paused": false}', "paused: is not a setting"),
        ('{"welcomed": true,}', "line 1, column .*trailing comma"),
        ("{\n// mine\n}", "line 2, column 1.*comment"),
        ("[]", "must be an object"),
        pytest.param("[" * 100_000, "can't be read", id="nested"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause_and_kept(tmp_path, content, cause):
    file = tmp_path / "settings.json"
    file.write_text(content)
    with pytest.raises(UserError, match=cause) as raised:
        Settings.load(tmp_path)
    assert str(file) in str(raised.value)
    assert file.read_text() == content
