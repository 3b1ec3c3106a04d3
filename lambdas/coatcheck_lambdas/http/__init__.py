"""Handling an HTTP request: routing, authentication, parsing and replies."""
