from pathlib import Path

RELEASE = Path(__file__).parent / "0.1.0"
