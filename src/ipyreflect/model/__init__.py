"""The objects that users hold and edit."""
