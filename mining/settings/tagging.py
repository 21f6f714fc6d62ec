"""How entities and parts of speech are tagged."""

from mining.settings.base import Group


class TaggingSettings(Group):
    """Entities and parts of speech"""
