"""The review page and the offline API documentation: static files, and the routes that serve them."""

from bipoco_service.page.routes import router

__all__ = ["router"]
