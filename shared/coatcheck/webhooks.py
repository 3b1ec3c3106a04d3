"""Keeps a released import working."""

from coatcheck.notifications.webhooks import WebhookSettings

__all__ = ["WebhookSettings"]
