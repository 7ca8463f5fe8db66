"""The base of the JSON records kept in Redis."""

import json
from typing import Self
from uuid import uuid4

from pydantic import BaseModel

from bipoco.errors import BipocoError

RECORD_FORMAT = 1


class NewerFormatError(BipocoError):
    """The record was written by a later version."""


class Record(BaseModel):
    format: int = RECORD_FORMAT

    @classmethod
    def load(cls, stored: bytes | str) -> Self:
        fields = json.loads(stored)
        if fields["format"] > RECORD_FORMAT:
            raise NewerFormatError(f"This record has format {fields['format']}; upgrade BiPOCO to open it.")
        return cls.model_validate(fields)


def new_id() -> str:
    return uuid4().hex
