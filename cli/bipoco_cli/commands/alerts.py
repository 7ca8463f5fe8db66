"""`bipoco alerts`: see and test where alerts go."""

from typing import Annotated

import typer

from bipoco.errors import BipocoError
from bipoco_cli import service_options

app = typer.Typer()


@app.command()
def alerts(
    test: Annotated[bool, typer.Option("--test", help="Send each receiver a test message.")] = False,
    url: service_options.Url = service_options.DEFAULT_URL,
    api_key: service_options.ApiKey = None,
) -> None:
    """Show a running service's receivers of alerts. Exits with 1 if one fails, or there is none."""
    from bipoco_service.client import Client

    with Client(url, api_key) as client:
        receivers = client.receivers(send_test=test)
    if not receivers:
        raise BipocoError(
            "This key's alerts go nowhere. Start the service with BIPOCO_NOTIFY_URLS, BIPOCO_MQTT_URL or "
            "BIPOCO_WEBHOOK_URL, or with BIPOCO_OWNER_ALERTS for a named owner."
        )
    for receiver in receivers:
        waiting = f" Alerts waiting: {receiver.waiting}." if receiver.waiting else ""
        names = f" [{', '.join(receiver.names)}]" if receiver.names else ""
        print(f"{receiver.name}{names}: {receiver.problem or ('Sent.' if test else 'No failure.')}{waiting}")
    raise typer.Exit(1 if any(receiver.problem for receiver in receivers) else 0)
