"""How topics are fitted."""

from mining.settings.base import Group


class TopicSettings(Group):
    """Topics"""
