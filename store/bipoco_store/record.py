"""The base of the JSON records kept in Redis."""

import json
from typing import Any, Self
from uuid import uuid4

from pydantic import BaseModel

from bipoco.errors import BipocoError


class NewerFormatError(BipocoError):
    """The record was written by a later version."""


class Record(BaseModel):
    format: int = 1
    """A record that changes raises its default, and goes on reading the older formats."""

    @classmethod
    def load(cls, stored: bytes | str) -> Self:
        return cls.model_validate(cls.readable_fields(stored))

    @classmethod
    def readable_fields(cls, stored: bytes | str) -> dict[str, Any]:
        fields: dict[str, Any] = json.loads(stored)
        if (found := fields.pop("format")) > cls.model_fields["format"].default:
            raise NewerFormatError(f"This record has format {found}; upgrade BiPOCO to open it.")
        return fields


def new_id() -> str:
    return uuid4().hex
