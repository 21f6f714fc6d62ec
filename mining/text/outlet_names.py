"""What can be told of a name by itself: whether it is an outlet's, may be, or is not. Patterns are RE2's."""

import pyarrow as pa
import pyarrow.compute as pc

from mining.text.strings import Mask, as_mask, matches

AGENCIES = "AAP|AFP|ANI|ANSA|AP|Bloomberg|CNN|CP|dpa|EFE|IANS|Kyodo|PA|PTI|Reuters|TASS|UPI|Xinhua|Yonhap"
"""Those that sign a text in brackets."""

KNOWN = (
    "(?i:(?:The )?(?:(?:ABC|AP|BBC|CBC|CBS|CNN|CTV|Fox|ITV|NBC|SBS|Sky|Yahoo!?) (?:News|Sports?|Business|Finance)"
    "|Al Jazeera(?: English)?|Associated Press|Axios|BBC|Bloomberg|Breitbart|Business Insider|BuzzFeed(?: News)?|CNBC"
    "|CNET|CNN|Deutsche Welle|Der Spiegel|Economist|El País|Engadget|ESPN|Euronews|Financial Times|Forbes|France 24"
    "|Gizmodo|Guardian|HuffPost|Le Figaro|Le Monde|MailOnline|MarketWatch|Mashable|MSNBC|NDTV|New York Times|Newsweek"
    "|NPR|Politico|ProPublica|Reuters|TechCrunch|USA Today|Wall Street Journal|Washington Post|Xinhua)"
    "|ABC|AFP|AP|CBC|CBS|DW|FT|MSN|NBC|NHK|NYT|PBS|UPI|WSJ|Yahoo|Vox|WIRED|The (?:Atlantic|Hill|Verge|Conversation))"
)
"""Names that are an outlet's wherever they stand apart."""

_MASTHEADS = (
    "Chronicle|Courier|Daily|Dispatch|Enquirer|Examiner|Express|Gazette|Globe|Guardian|Herald|Independent|Inquirer|"
    "Insider|Journal|Ledger|Magazine|Mail|Mirror|News|Newswire|Observer|Online|Post|Press|Radio|Sentinel|Standard|Star|"
    "Sun|Telegraph|Times|Today|Tribune|TV|Weekly|Wire|Zeitung|Nachrichten|Tageblatt|Anzeiger|Dagblad|Noticias"
)
_NAME_WORD = r"(?:[A-ZÀ-Ý\d][\wÀ-ž.'&-]*|&|of|and)"
_MASTHEAD = (
    rf"^(?:{_NAME_WORD} ){{1,4}}(?:{_MASTHEADS})$|^(?:The )?(?:Daily|Times of) {_NAME_WORD}$"
    r"|^\S{1,12}(?:新聞|通信|ニュース|日报|日報|新闻|新闻网)$"
)
# Titles in capitals end in such words too: "A Rising Star", "More Bad News".
_PHRASE = (
    r"(?i)\b(?:a|an|no|not|more|good|bad|hard|tough|fake|in|on|for|to|with|from|at|by|about|is|are|it's|what|why|how|"
    r"my|your|our|his|her|their|this|that)\b|. the |^and "
)
_DOMAIN = r"^[\w-]+(?:\.[\w-]+)*\.(?:(?i:com|org|net|gov|info|news)|[a-z]{2})$"

# A wire ends a headline with whoever said it, and any site with the kind of piece, its date or its number.
_SPEAKERS = (
    "agency|aide|analyst|army|authorities|bank|banker|ceo|cfo|chairman|charity|chief|court|data|diplomat|doctor|document|"
    "ecb|economist|envoy|eu|exec|executive|expert|faa|fbi|fda|fed|filing|government|govt|group|iea|imf|judge|kremlin|"
    "lawmaker|lawyer|leader|media|military|min|minister|ministry|mp|nato|newspaper|oecd|official|opec|paper|pentagon|pm|"
    "police|poll|president|prosecutor|regulator|report|research|researcher|scientist|source|spokesman|spokeswoman|"
    r"statement|study|survey|trader|u\.?n\.?|u\.?s\.?|union|watchdog|white house|who|witness|witnesse"
)
_GENRES = (
    "analysis|as it happened|audio|comment|correction|editorial|exclusive|explained|explainer|gallery|in pictures|"
    "interview|letter|live|live update|obituary|opinion|photo|picture|podcast|recipe|review|update|updated|video|watch"
)
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NO_OUTLET = (
    rf"(?i)^(?:{_SPEAKERS}|{_GENRES})s?$| (?:minister|ministry|official|source|police|says?)s?$|^\PL*$|^\.|\?$"
    rf"|^(?:part|day|week|episode|update|no\.) ?\d|\b(?:{_MONTHS})[a-z]*\.? \d|\b(?:corp|inc|ltd|plc)\b"
    rf"|^\d+ (?:{_MONTHS})[a-z]*(?: \d+)?$"
)
_LONGEST = 150  # bytes


def is_outlet(names: pa.StringArray) -> Mask:
    """Well known, or formed like a masthead or a domain."""
    is_formed = matches(names, rf"(?:{_MASTHEADS})$|Daily |Times of |[新通ニ日]")  # a far quicker pattern first
    is_formed[is_formed] = matches(names.filter(is_formed), _MASTHEAD)
    is_formed[is_formed] = ~matches(names.filter(is_formed), _PHRASE)
    return is_formed | matches(names, rf"^(?:{KNOWN})$|{_DOMAIN}")


def may_be_outlet(names: pa.StringArray) -> Mask:
    """Not a speaker, a company, a kind of piece or a date."""
    return ~matches(names, _NO_OUTLET) & as_mask(pc.less_equal(pc.binary_length(names), _LONGEST))


def is_like_a_name(names: pa.StringArray) -> Mask:
    """A few words with a capital, digit or dot among them, or in a script without capitals."""
    return matches(names, r"^\S+(?: \S+){0,11}$") & matches(names, r"[\p{Lu}\p{Lo}\d]|\w\.\w") & may_be_outlet(names)


def name_keys(names: pa.StringArray) -> pa.StringArray:
    """What "The Daily Bugle", "DAILY BUGLE" and "www.dailybugle.co.uk" have in common."""
    pattern = r"^(?:www\.)?(?:the ?)?|(?:\.(?:com?|org|net))?\.[a-z]{2,4}$|[^\pL\pN]+"
    return pc.replace_substring_regex(pc.utf8_lower(names), pattern, "")


def hosts(links: pa.StringArray) -> pa.StringArray:
    """Null for what is no address."""
    return pc.struct_field(pc.extract_regex(links, r"^https?://(?P<host>[^/?#:]+)"), "host")
