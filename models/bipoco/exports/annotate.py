from bipoco.video.annotate import write_annotated

__all__ = ["write_annotated"]
