"""The person detector and the pose network: fetching, building and running them, on the CPU or a GPU."""

import os

# Both libraries report home unless told otherwise, and read these once, when they are imported.
# Only this package imports them.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
