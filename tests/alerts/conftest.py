import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.alerts.receivers import HttpReceiver, MailServer, Receivers
from tests.alerts.scene import Scene
from tests.service.harness import Cluster, eventually
from tests.service.receiver import SECRET


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """A gateway with one receiver of each kind, and a neighbour who has their own."""
    folder = tmp_path_factory.mktemp("alerts")
    with ExitStack() as stack:
        told, mail, neighbour = map(stack.enter_context, (Receivers(folder), MailServer(), HttpReceiver()))
        theirs = {"webhook_url": neighbour.url, "webhook_secret": SECRET, "mqtt_url": told.broker.url}
        settings = told.settings | {
            "API_KEY": "first-key",
            "API_KEYS": "north=second-key",
            "OWNER_ALERTS": json.dumps(
                {"north": theirs | {"notify_urls": f"{mail.apprise_url}, {mail.apprise_url}&name=Ward"}}
            ),
            "LEASE_S": 3,
            "NOTIFY_PAUSE_S": 3,
        }
        cluster = stack.enter_context(Cluster(folder, **settings))
        eventually(lambda: told.mqtt.state("bipoco/status") == "online")

        def settle():
            """Until every receiver has dealt with all that is stored."""
            marker = scene.end(scene.start("marker"))
            eventually(
                lambda: marker.id in str(told.phone.accepted) and marker.id in str(told.webhook.accepted)
            )
            eventually(lambda: any(marker.id in each for each in told.mqtt.history("bipoco/alerts")))
            eventually(lambda: not any(each["waiting"] for each in gateway.get("/v1/alerts")["receivers"]))

        scene, gateway = Scene(cluster), cluster.gateway
        yield SimpleNamespace(
            cluster=cluster,
            gateway=gateway,
            scene=scene,
            settle=settle,
            mail=mail,
            neighbour=neighbour,
            broker=told.broker,
            mqtt=told.mqtt,
            webhook=told.webhook,
            phone=told.phone,
        )
