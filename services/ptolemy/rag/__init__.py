"""The routes that sub-services call."""
