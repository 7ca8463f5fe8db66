"""Messages and progress, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from bipoco.progress import ProgressCallback

# No markup or emoji codes: file names and messages must print as they are.
console = Console(stderr=True, markup=False, emoji=False, highlight=False)


def print_error(message: str) -> None:
    console.print(f"Error: {message}", style="red", soft_wrap=True)


@contextmanager
def progress_bar(label: str) -> Iterator[ProgressCallback]:
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=1.0)
        yield lambda fraction: bar.update(task, completed=fraction)
