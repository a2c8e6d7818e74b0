"""The owners' interface: JSON for scripts, and the browsable API for people."""
