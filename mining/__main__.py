"""`python -m mining` is the `headlines` command."""

from mining.cli import launch

if __name__ == "__main__":
    launch()
