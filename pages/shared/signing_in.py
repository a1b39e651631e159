"""Who is looking at the page: signing in and out, and downloads that end with the sign-in."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from glue_core.server import owner, quota, sign_ins, teams
from glue_core.server.access import NotAllowedError, Visitor
from glue_core.text import counted, markdown
from pages.shared import address

_SCRIPT = (address.WEB / "sign_in.js").read_text(encoding="utf-8")


def visitor() -> Visitor:
    """Checked on every click, so a revoked token stops working at once."""
    client = st.context.ip_address  # None on loopback; in an AppTest, a mock
    hosted = owner.is_hosted(
        st.get_option("server.address"),
        client if isinstance(client, str) else None,
        st.context.headers,
    )
    return Visitor(hosted, sign_ins.team_of(_secret()))


def menu() -> None:
    """Draw the menu for signing in and out."""
    if not teams.any_teams():
        return
    team = visitor().team
    with st.popover(markdown(team.name) if team else "Sign in", icon=":material/key:"):
        if team:
            st.caption(f"{counted(quota.left(team), 'submission')} left today.")
            st.button("Sign out", on_click=_sign_out)
            return
        with st.form("sign-in", border=False, clear_on_submit=True):
            token = st.text_input("Your team's token", type="password", key="_typed")
            if st.form_submit_button("Sign in", type="primary"):
                if secret := sign_ins.start(token):
                    st.session_state["_secret"] = secret
                    st.rerun()
                st.error("That token is wrong or revoked. Ask this board's host for one.")
        st.caption("This browser stays signed in for 30 days, or until you sign out.")


def keep_cookie() -> None:
    """After signing in or out on this page, have the browser's cookie follow."""
    if "_secret" in st.session_state:
        cookie = st.components.v2.component("sign_in", js=_SCRIPT, isolate_styles=False)
        cookie(key="_cookie", data={"secret": st.session_state["_secret"]})


def download_button(
    label: str,
    content: bytes | Callable[[], bytes | str],
    name: str,
    mime: str | None = None,
    **options: Any,
) -> None:
    """A click on one does not run the page, so the sign-in is checked when the file is made."""
    secret = _secret()

    def while_signed_in() -> bytes | str:
        if sign_ins.team_of(secret) is None:
            raise NotAllowedError("The sign-in has ended, so its download was refused.")
        return content() if callable(content) else content

    data = while_signed_in if sign_ins.team_of(secret) else content
    st.download_button(label, data, name, mime, on_click="ignore", **options)  # noqa: TID251


def _secret() -> str:
    """The cookies are those from when the page was opened, so what happened since comes first."""
    cookie = st.context.cookies.get(sign_ins.cookie_name(), "")
    return str(st.session_state.get("_secret", cookie))


def _sign_out() -> None:
    sign_ins.end(_secret())
    st.session_state["_secret"] = ""
