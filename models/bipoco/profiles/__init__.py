"""Camera profiles: what is usual in one view, and a threshold for a chosen rate of false alarms."""

from bipoco.profiles.fitting import fit_profile
from bipoco.profiles.profile import Profile

__all__ = ["Profile", "fit_profile"]
