"""Camera profiles, kept for each owner."""

from typing import Any

from pydantic import Field
from redis import Redis
from redis.utils import str_if_bytes

from bipoco_store import keys
from bipoco_store.connection import redis_time
from bipoco_store.record import Record, new_id


class StoredProfile(Record):
    id: str = Field(default_factory=new_id)
    name: str
    created_at: float = 0
    jobs: list[str]
    summary: dict[str, Any]


class ProfileStore:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def add(self, owner: str, profile: StoredProfile, document: str) -> None:
        profile.created_at = redis_time(self._redis)
        with self._redis.pipeline() as pipeline:
            pipeline.hset(keys.profiles(owner), profile.id, profile.model_dump_json())
            pipeline.set(keys.profile_document(profile.id), document)
            pipeline.execute()

    def newest_first(self, owner: str) -> list[StoredProfile]:
        profiles = map(StoredProfile.load, self._redis.hvals(keys.profiles(owner)))
        return sorted(profiles, key=lambda profile: profile.created_at, reverse=True)

    def document(self, profile_id: str) -> str | None:
        stored = self._redis.get(keys.profile_document(profile_id))
        return None if stored is None else str_if_bytes(stored)

    def delete(self, owner: str, profile: StoredProfile) -> None:
        with self._redis.pipeline() as pipeline:
            pipeline.hdel(keys.profiles(owner), profile.id)
            pipeline.delete(keys.profile_document(profile.id))
            pipeline.sadd(keys.UNERASED, new_id())
            pipeline.execute()
