"""The `rtsps` certificates that `bipoco watch` trusts: a file for each camera."""

from pathlib import Path
from urllib.parse import quote

from bipoco.video.stream import Trust
from bipoco_store.cameras.memory import place_of


def trust_for(url: str, folder: Path, accepted: str | None) -> Trust:
    path = folder / quote(place_of(url), safe="")

    def keep(certificate: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(certificate, encoding="ascii", errors="replace")

    if accepted:
        keep(accepted.strip(" .").upper())
    return Trust(path.read_text(encoding="ascii") if path.exists() else None, keep)
