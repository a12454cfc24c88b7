"""The tray's side of `kite import`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kite_desktop.accounts.account import Account
from kite_desktop.base.errors import UserError
from kite_desktop.history.records import Records
from kite_desktop.history.service import History
from kite_desktop.link.connection import Connection
from kite_desktop.link.framing import encode


async def serve_import(
    history: History,
    account: Account,
    files: Sequence[str],
    undo: int | None,
    connection: Connection,
) -> None:
    def tell(rows: int) -> None:
        connection.send(encode({"ok": True, "rows_read": rows}))

    undone = None if undo is None else str(await history.undo(account, undo))
    await connection.answer(profile=account.name, undone=undone)
    for position, file in enumerate(files, 1):
        try:
            number, heading, is_new = await history.import_file(
                account, Path(file), tell, is_last=position == len(files)
            )
        except UserError as error:
            await connection.answer(refused=str(error))
        else:
            described, remarks = str(heading), heading.remarks
            await connection.answer(
                number=number, is_new=is_new, described=described, remarks=remarks
            )
    await connection.answer(**await history.study(account, _standing))


def _standing(records: Records) -> dict[str, Any]:
    imports = [*records.contents.imports, *records.contents.set_aside]
    return {
        "imports": [(each.number, str(each.heading)) for each in imports],
        "gaps": [gap.download for gap in records.gaps] if imports else [],
        "incomplete": sorted(records.faults),
    }
