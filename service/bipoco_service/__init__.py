"""The HTTP gateway and the review page."""
