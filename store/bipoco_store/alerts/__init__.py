"""What each receiver of alerts has yet to be told."""
