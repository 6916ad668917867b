"""The Decide page's widgets."""
