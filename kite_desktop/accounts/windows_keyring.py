"""Windows Credential Manager, with one copy of each secret, kept on this computer."""

from keyring.backends.Windows import WinVaultKeyring

_LOCAL_MACHINE = 2  # CRED_PERSIST_LOCAL_MACHINE


class WindowsKeyring(WinVaultKeyring):
    """`keyring`'s own backend moves a replaced secret to a second credential, and both roam."""

    persist = _LOCAL_MACHINE

    def get_password(self, service: str, username: str) -> str | None:
        if not (credential := self._read_credential(service)):  # type: ignore[no-untyped-call]
            return None
        secret: str = credential.value
        if credential["Persist"] != _LOCAL_MACHINE:  # as release 0.1.0 wrote it
            self.set_password(service, username, secret)
        return secret

    def set_password(self, service: str, username: str, password: str) -> None:
        """Overwrites in one step. Deleting first could lose the entry to a crash."""
        self._delete_password(f"{username}@{service}")  # type: ignore[no-untyped-call]
        self._set_password(service, username, password)  # type: ignore[no-untyped-call]
