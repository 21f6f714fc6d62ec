"""Comparing results."""

from mining.testing import assert_same_results, assert_same_table

__all__ = ["assert_same_results", "assert_same_table"]
