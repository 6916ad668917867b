"""The Network page's widgets."""
