"""`glueboard team`: who may submit to this server."""

from typing import Annotated

import typer

from glue_core.cli import options, show
from glue_core.server import quota as quotas
from glue_core.server import teams

app = typer.Typer(help="Add, list or revoke the teams of a hosted board.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The team's name.")]


@app.command()
def add(
    name: Name,
    quota: Annotated[
        int, typer.Option(min=1, help="Scored submissions allowed per 24 hours.")
    ] = teams.QUOTA,
    as_json: options.Json = False,
) -> None:
    """Add a team and print its token. The token is shown only once."""
    is_first = not teams.any_teams()
    token = teams.add_team(name, quota)
    if as_json:
        show.document({"team": name, "token": token, "quota": quota})
    else:
        print(token)
    show.note(
        f"That is the token of '{name}'. Copy it now: only its hash is saved, so it cannot be "
        "shown again."
    )
    if is_first:
        show.note(
            "The board is now hosted, and your own runs are private. To show one on it, run "
            "`glueboard edit NAME --publish`."
        )


@app.command("list")
def list_(as_json: options.Json = False) -> None:
    """List the teams, and the submissions that each has left."""
    known = [
        {"team": t.name, "revoked": not t.token_hash, "quota": t.quota, "left": quotas.left(t)}
        for t in teams.teams().values()
    ]
    if as_json:
        show.document(known)
    elif known:
        rows = (
            [
                str(t["team"]),
                "revoked" if t["revoked"] else "valid",
                str(t["quota"]),
                str(t["left"]),
            ]
            for t in known
        )
        show.table(["Team", "Token", "Per day", "Left"], rows, left=(0, 1))
    else:
        show.say("There are no teams. Add one with `glueboard team add NAME`.")


@app.command()
def revoke(name: Name, as_json: options.Json = False) -> None:
    """Revoke a team's token. Its runs are not deleted."""
    teams.revoke_team(name)
    show.note(f"Revoked the token of '{name}'.")
    if as_json:
        show.document({"revoked": name})
