"""The number formats that a network can be built in."""

from enum import StrEnum


class Precision(StrEnum):
    FLOAT32 = "float32"
    FLOAT16 = "float16"
    INT8 = "int8"
