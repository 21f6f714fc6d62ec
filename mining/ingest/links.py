"""Links in the form in which they are compared."""

import pyarrow as pa
import pyarrow.compute as pc

from mining.sources.cells import empty_as_null

HEADLINES_OF_A_SHARED_NAME = 3  # two with one link or id are taken for a headline and its edit

_PARTS = r"^(?:(?:[A-Za-z]+:)?//)?(?i:www\.)?(?P<host>[^/?#\s]+\.[^/?#\s]+)?(?P<path>/[^?#]*)?(?P<rest>[?#].*)?$"
_TRACKING = (
    r"(?i)&(utm_\w*|at_\w+|ns_\w+|mc_[ce]id|[a-z]{1,3}clid|ocid|oc|icid|ncid|cmp|cmpid|ito|smid|smtyp|emc|mod|partner"
    r"|ref|referrer|rss|feedtype|feedname|xtor|guccounter|_ga)(=[^&#]*|\b)"
)
# A fragment with a number in it may be one post of a live page, and `#!` or `#/` starts a page's own address.
_PLACE_IN_PAGE = r"#([^!/\d][^\d]*|[^!/].*=.*)?$"


class Links:
    """Each part is null where the value is no link."""

    def __init__(self, links: pa.ChunkedArray) -> None:
        parts = pc.extract_regex(links.combine_chunks(), _PARTS)
        self.host = empty_as_null(pc.utf8_lower(pc.struct_field(parts, "host")))
        self._path = pc.utf8_rtrim(pc.struct_field(parts, "path"), "/")
        self._rest = pc.struct_field(parts, "rest")

    @property
    def page(self) -> pa.StringArray:
        """The host and path."""
        return empty_as_null(pc.binary_join_element_wise(self.host.fill_null(""), self._path, ""))

    @property
    def article(self) -> pa.StringArray:
        """The address without its scheme and what tracks its readers. A site's front page is no article."""
        rest = pc.replace_substring(self._rest, "?", "&")
        for noise in (_PLACE_IN_PAGE, _TRACKING):
            rest = pc.replace_substring_regex(rest, noise, "")
        within_site = empty_as_null(pc.binary_join_element_wise(self._path, rest, ""))
        return pc.binary_join_element_wise(self.host.fill_null(""), within_site, "")
