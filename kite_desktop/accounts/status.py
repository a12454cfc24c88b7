"""An account's state as `kite status` and the `session` tool report it."""

from typing import Any

from kite_desktop.accounts.account import Account


def describe(account: Account) -> dict[str, Any]:
    session, policy_store = account.session, account.policy_store
    status, latest = session.status, session.latest
    expires_at = latest.expires_at.isoformat() if latest else None
    return {
        "session_id": latest.id if latest else None,
        "authenticated": status == "authenticated",
        "terminated": status == "terminated",
        "status": status,
        "created_at": latest.created_at.isoformat() if latest else None,
        "expires_at": expires_at,
        "kite_session_expires_at": expires_at,
        "kite_session_expired": status == "expired",
        "refresh_available": False,  # the exchanges require a person to log in each day
        "profile": account.name,
        "user_id": session.keys.user_id if session.keys else None,
        "practice": account.is_practice,
        "policy": policy_store.in_force.as_json(),
        "exits_only": exits_only.as_json() if (exits_only := policy_store.exits_only) else None,
        "value_used_today": round(float(policy_store.used_today), 2),
        "static_ip": account.route.static_ip,
        "keyring_fault": account.keyring_fault,
    }
