"""How one profile's orders reach Kite."""

from urllib.parse import quote, unquote, urlsplit

from pydantic import ValidationError

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import InvalidInput
from kite_desktop.broker.route import Route
from kite_desktop.core import Core
from kite_desktop.ui.widgets import STRETCH, column, label, row
from kite_desktop.ui.windows.controls import (
    action,
    check_box,
    explained,
    field,
    labelled,
    radio,
    section,
)
from kite_desktop.ui.windows.page import View
from kite_desktop.ui.windows.status_line import StatusLine
from kite_desktop.ui.windows.wording import SAVING

_NEEDS_STATIC_IP = (
    "Kite takes them only from a static IP that you have whitelisted. If it refuses your address, "
    "or if this is off, you finish each approved order on Kite's own page."
)


class RouteForm(View):
    def __init__(self, core: Core, account: Account) -> None:
        super().__init__(core)
        self._account = account
        self._shown: Route | None = None
        self._status = StatusLine()
        self._static = check_box("Send orders straight to Kite", self._note_edit)
        self._ipv4, self._ipv6 = radio("IPv4", self._note_edit), radio("IPv6", self._note_edit)
        self._address = field("Proxy", self._save, "host:port, or blank for none")
        self._user = field("Proxy user", self._save, "If it needs one")
        self._password = field("Proxy password", self._save, is_secret=True)
        for each in (self._address, self._user, self._password):
            each.textEdited.connect(self._note_edit)
        self._button = action("Save", self._save, name=f"Save connection of {account.name}")
        proxy = row(labelled(self._address), labelled(self._user), labelled(self._password))
        for position, share in enumerate((5, 3, 3)):
            proxy.setStretch(position, share)
        footer = row(self._button, self._status, STRETCH, spacing=12)
        footer.setStretchFactor(self._status, 100)
        version = row(label("Connect over", "strong", wrap=False), self._ipv4, self._ipv6, STRETCH)
        title = label(f"Connection of '{account.name}'", "heading")
        parts = (title, explained(self._static, _NEEDS_STATIC_IP), version, proxy, footer)
        self.setLayout(column(section(*parts)))
        self.refresh_on(account.changed)

    def refresh(self) -> None:
        self.setEnabled(not self._account.keyring_fault)
        if (route := self._account.route) == self._shown:
            return  # leave any edits alone
        self._shown = route
        self._static.setChecked(route.static_ip)
        (self._ipv6 if route.ip_version == 6 else self._ipv4).setChecked(True)
        url = urlsplit(route.proxy or "")
        self._address.setText(url._replace(netloc=url.netloc.rpartition("@")[2]).geturl())
        self._user.setText(unquote(url.username or ""))
        self._password.setText(unquote(url.password or ""))

    def _note_edit(self) -> None:
        self._status.say("Not saved yet.", "caution")

    def _save(self) -> None:
        self._status.run(self._store, self._button, saying=SAVING)

    async def _store(self) -> str:
        try:
            route = Route(
                static_ip=self._static.isChecked(),
                ip_version=6 if self._ipv6.isChecked() else 4,
                proxy=self._typed_proxy(),
            )
        except ValidationError:
            raise InvalidInput(
                "Write the proxy as host:port, such as proxy.example.com:3128. "
                "It must be an HTTP or HTTPS proxy."
            ) from None
        # Only what was edited: until the keyring has been read, the rest are just defaults.
        edits = {name: it for name, it in route if it != getattr(self._shown, name)}
        await self._account.unlock()
        await self._account.set_route(self._account.route.model_copy(update=edits))
        self._shown = None
        self.refresh()
        return "Saved."

    def _typed_proxy(self) -> str:
        address = self._address.text().strip()
        user, password = self._user.text().strip(), self._password.text()
        if not address or "@" in address or not (user or password):
            return address
        scheme, _, host = address.rpartition("://")
        return f"{scheme or 'http'}://{quote(user, safe='')}:{quote(password, safe='')}@{host}"
