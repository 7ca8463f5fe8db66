"""The documented name of `bipoco.exports.annotate.write_annotated`. Nothing that reads video imports this."""

from bipoco.exports.annotate import write_annotated

__all__ = ["write_annotated"]
