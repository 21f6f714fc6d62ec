"""From feeds and NewsAPI to an inbox of files that `update` reads.

The package is not named `collect`, since importing it would then hide the function `mining.collect`.
"""
