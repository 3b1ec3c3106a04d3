"""Telling clients about their jobs, by webhook and by WebSocket."""
