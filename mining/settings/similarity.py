"""How alike texts must be to count as copies."""

from mining.settings.base import Group


class SimilaritySettings(Group):
    """Near-duplicates"""
