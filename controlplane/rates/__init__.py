"""Keeps one device, organisation or address from starving the rest. See docs/limits.md."""
