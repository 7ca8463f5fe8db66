"""Zones and hours: may this person be there, now, for this long? See docs/zones.md."""
