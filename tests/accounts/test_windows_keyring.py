"""The real `keyring` backend for Windows, over a stand-in for the Credential Manager's API."""

# The names are those of the Windows API.
# ruff: noqa: N801, N802, N803

import pytest
from keyring.backends import Windows
from pydantic import BaseModel

from kite_desktop.accounts.vault import Vault
from kite_desktop.accounts.windows_keyring import WindowsKeyring


class Secret(BaseModel):
    text: str


class CredentialManager:
    """CredRead, CredWrite and CredDelete, as pywin32-ctypes presents them."""

    CRED_TYPE_GENERIC, CRED_PERSIST_LOCAL_MACHINE, CRED_PERSIST_ENTERPRISE = 1, 2, 3

    class error(Exception):
        def __init__(self, winerror, funcname):
            self.winerror, self.funcname = winerror, funcname

    def __init__(self):
        self.stored = {}
        self.is_full = False

    def CredRead(self, TargetName, Type):
        if (TargetName, Type) not in self.stored:
            raise self.error(1168, "CredRead")
        return dict(self.stored[TargetName, Type])

    def CredWrite(self, Credential, Flags):
        if self.is_full:
            raise self.error(8, "CredWrite")
        blob = Credential["CredentialBlob"].encode("utf-16-le")
        key = Credential["TargetName"], Credential["Type"]
        self.stored[key] = Credential | {"CredentialBlob": blob}

    def CredDelete(self, TargetName, Type):
        if not self.stored.pop((TargetName, Type), None):
            raise self.error(1168, "CredDelete")

    def contents(self):
        """Each credential's secret, and whether it roams."""
        return sorted(
            (
                it["CredentialBlob"].decode("utf-16-le").split('"')[-2],
                it["Persist"] == self.CRED_PERSIST_ENTERPRISE,
            )
            for it in self.stored.values()
        )


@pytest.fixture
def windows(monkeypatch):
    manager = CredentialManager()
    monkeypatch.setattr(Windows, "win32cred", manager, raising=False)
    monkeypatch.setattr(Windows, "pywintypes", manager, raising=False)
    return manager


@pytest.fixture
def vault(windows):
    vault = Vault("home", WindowsKeyring)
    yield vault
    vault.close()


async def test_a_replaced_secret_is_gone_and_the_new_one_does_not_roam(vault, windows):
    await vault.write("keys", Secret(text="old"))
    await vault.write("keys", Secret(text="new"))

    assert windows.contents() == [("new", False)]
    assert await vault.read("keys", Secret) == Secret(text="new")
    await vault.delete("keys")
    assert (windows.stored, await vault.read("keys", Secret)) == ({}, None)


async def test_what_the_stock_backend_left_is_read_and_tidied(vault, windows):
    stock = Vault("home", Windows.WinVaultKeyring)
    await stock.write("keys", Secret(text="old"))
    await stock.write("keys", Secret(text="new"))
    stock.close()
    assert windows.contents() == [("new", True), ("old", True)]

    assert await vault.read("keys", Secret) == Secret(text="new")
    assert windows.contents() == [("new", False)]


async def test_a_write_that_fails_leaves_the_secret_as_it_was(vault, windows):
    await vault.write("keys", Secret(text="old"))
    windows.is_full = True

    with pytest.raises(Exception, match="refused access"):
        await vault.write("keys", Secret(text="new"))
    assert await vault.read("keys", Secret) == Secret(text="old")
