"""How many groups a corpus can bear."""

from mining.errors import InputError

DEFAULT_K = 20


def default_k(texts: int) -> int:
    """How many clusters or topics suit this many distinct texts that have a term."""
    return min(DEFAULT_K, max(2, round((texts / 2) ** 0.5)), texts)


def check_k(name: str, setting: int | str, k: int, texts: int) -> None:
    """`name` is "clusters" or "topics", and `k` the most that its setting asks for."""
    if k > texts:
        raise InputError(
            f"{name} = {setting}: that is more {name} than documents, of which {texts:,} are distinct and have a "
            f"usable term. Ask for fewer with --{name}, or leave it out."
        )
