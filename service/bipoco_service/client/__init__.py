"""A client for a running service: `Client(url, api_key).score("clip.mp4")`."""

from bipoco_service.client.connection import ServiceError
from bipoco_service.client.documents import Job
from bipoco_service.client.jobs import Client

__all__ = ["Client", "Job", "ServiceError"]
