"""A private folder with a path short enough for Unix sockets."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp


@contextmanager
def socket_folder() -> Iterator[Path]:
    """It is removed even if this process dies by SIGKILL, which closes the remover's pipe too."""
    folder = mkdtemp(prefix="bipoco-", dir="/tmp")  # Not $TMPDIR, which may be long.
    remover = ["/bin/sh", "-c", "trap '' TERM HUP; read _; rm -rf \"$0\"", folder]
    with subprocess.Popen(remover, stdin=subprocess.PIPE, process_group=0):
        yield Path(folder)
