"""What the web leaves in a text: HTML, addresses, escapes and characters that were decoded wrongly."""

import html
import re
from html.entities import html5

MAY_HOLD_MARKUP = r"<[a-zA-Z/!]|://|(?i:www)\.|\.[a-z]{2,3}/|\\u[0-9a-fA-F]{4}|#\d+;"
"""An RE2 pattern that finds every plain ASCII text that `without_markup` changes, but for its entities."""

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
# Some exports turn each "&" into a space: "Bush #39;s plan".
_HALF_ENTITY = re.compile(r"(?:^| )(#(?:3[4689]|14[5-8]|15[01]|82\d\d);)")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")

_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|mark|nobr|q|s|small|span|strike|strong|sub|sup|time|tt|u|wbr"
_BLOCK = (
    "article|aside|blockquote|body|br|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|head|header|hr|html|iframe|"
    "img|li|meta|ol|p|pre|section|table|tbody|td|th|thead|title|tr|ul"
)
_ATTRIBUTES = r"\s[^<>=]*=[^<>]*"
# Only HTML's own names make a bare tag, since a wire writes share codes as <AAPL.O>. A tag may be cut off at the end.
_TAG = re.compile(
    rf"""
      <(?P<hidden>script|style)(?:{_ATTRIBUTES})?> (?:(?!<(?P=hidden)).)*? </(?P=hidden)>
    | <!-- (?:(?!<!--).)*? -->
    | (?P<inline> </?(?:{_INLINE}) (?:\s*/?>|{_ATTRIBUTES}(?:>|\Z)) | <!\[CDATA\[ | \]\]> )
    | </?(?:{_BLOCK}) (?:\s*/?>|{_ATTRIBUTES}(?:>|\Z))
    | </[a-z][\w:-]*> | <[ovw]:[a-z]+> | <[a-z][\w:-]* (?:\s?/|\s[\w:-]+=["'][^<>]*) > | <!doctype[^<>]*>
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)

# A bare domain is often a name, as in "Amazon.com cuts jobs", so an address needs a scheme, "www." or a path.
_ADDRESS = r"""
    (?<![A-Za-z0-9.-])
    (?: (?i: (?:https?|ftp):// | www\. ) | (?:[a-z0-9-]{1,63}\.){1,4} (?:com|org|net|gov|edu|co|ly|gl|be|tt|rs|ms|uk)/ )
    [!#-'*-;=?-Z\\^-~]* [A-Za-z0-9/=_#-]
"""
# The brackets round an address go with it, and so does a dash that would be left at the end.
_ADDRESS_IN_PLACE = re.compile(
    rf"[(\[<] {_ADDRESS} [)\]>] | (?:\ [-–—|]|:)\ {_ADDRESS} \s*\Z | {_ADDRESS} (?:…|\.\.\.)?", re.VERBOSE
)

# UTF-8 read as Latin-1 or Windows-1252: a leading byte, then a continuation byte.
_MOJIBAKE = re.compile("[Â-ð][\x80-¿ŒœŠšŸŽžƒˆ˜–—‘’‚“”„†‡•…‰‹›€™]")
_LOST_APOSTROPHE = re.compile(r"(?<=[A-Za-z])\ufffd{1,3}(?=(?:s|ll|re|ve)\b)|(?<=n)\ufffd{1,3}(?=t\b)")


def without_markup(text: str) -> str:
    """The text as a browser would show it, less its web addresses. Spaces may be left doubled."""
    if "&" in text:
        text = _ENTITY.sub(_decode_entity, text)
    if "#" in text:
        text = _HALF_ENTITY.sub(_decode_entity, text)
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if "\\" in text:
        text = _ESCAPES.sub(_decode_escapes, text)
    if not text.isascii() and _MOJIBAKE.search(text):
        from ftfy import fix_encoding

        text = fix_encoding(text)
    if "\ufffd" in text:
        text = _LOST_APOSTROPHE.sub("'", text)
    if "<" in text:
        text = _TAG.sub(lambda tag: "" if tag["inline"] else " ", text)
    return _ADDRESS_IN_PLACE.sub(" ", text) if "/" in text or "ww." in text.lower() else text


def _decode_entity(entity: re.Match[str]) -> str:
    name = entity[1]
    if name.startswith("#"):
        return html.unescape("&" + name)
    return html5.get(name, "&" + name)


def _decode_escapes(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("\\u", "")).decode("utf-16-be", "replace")
