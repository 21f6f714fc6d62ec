"""Colours that stay apart under the three common kinds of colour blindness."""

INK = "#1d2430"
MUTED = "#5d6675"
RULE = "#e4e6ea"
PALE = "#c3c9d2"
CLEAR = "rgba(0,0,0,0)"
ACCENT = "#3d6a94"
NEGATIVE = "#c0612b"
POSITIVE = ACCENT

# Six of Okabe and Ito's and two of Paul Tol's. Each later one is the farthest, in CIELAB under simulated protanopia,
# deuteranopia and tritanopia, from those before it.
SERIES = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#882255"),
    *("#554411", "#bbcc77", "#eebbaa", "#8899ff", "#995544", "#aa8844", "#ddbbdd", "#775588"),
    *("#ee7788", "#773388", "#aa5522", "#2255aa", "#bbaa44", "#77aa66", "#7788bb", "#447766"),
)


def colour_of(number: int) -> str:
    """A cluster's colour goes by its id, so that it holds from one night to the next."""
    return SERIES[number % len(SERIES)]


def colour_of_sign(score: float) -> str:
    return NEGATIVE if score < 0 else POSITIVE if score > 0 else PALE
