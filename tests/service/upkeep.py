"""Let time pass for a running service."""

from bipoco_service.context import Gateway
from bipoco_service.settings import GatewaySettings


def upkeep_for(service, **settings):
    """A second gateway on the same stores, whose chores the test runs itself."""
    return Gateway(GatewaySettings(data_dir=service.data_dir, redis_url=None, s3_url=None, **settings))


def backdate(gateway, schedule, member, days):
    assert gateway.redis.zscore(schedule, member)
    gateway.redis.zincrby(schedule, -days * 24 * 3600, member)
