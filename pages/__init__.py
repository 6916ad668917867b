"""The dashboard: one thin script a page."""
