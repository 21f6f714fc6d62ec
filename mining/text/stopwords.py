"""The built-in stop list: English function words, and none that can be the subject of a headline."""

_GROUPS = (
    # Articles and quantifiers
    "an the this that these those each every either neither some any all both few more most much many other "
    "another such no nor not only own same several",
    # Pronouns. "us" and "mine" are left out: in news they are a country and a pit.
    "me my myself we our ours ourselves you your yours yourself yourselves he him his himself she her hers herself "
    "it its itself they them their theirs themselves who whom whose which what whatever whoever anyone anything "
    "everyone everything someone something",
    # Auxiliaries
    "am is are was were be been being have has had having do does did doing will would shall should can cannot "
    "could may might must ought",
    # Contractions, also as corpora without punctuation spell them
    "aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't shouldn't wasn't weren't won't "
    "wouldn't i'm i've i'd i'll you're you've you'd you'll he'd he'll she'd she'll it'll we're we've we'd we'll "
    "they're they've they'd they'll arent cant couldnt didnt doesnt dont hasnt havent isnt shouldnt wasnt wont "
    "wouldnt",
    # Prepositions
    "about above across after against along amid among around as at before behind below beside between beyond by "
    "despite down during for from in into near of off on onto out over per since than through throughout till to "
    "toward towards under until up upon via vs with within without",
    # Conjunctions and adverbs
    "and but or if because although though while whether unless so then there here when where why how again also "
    "already ever just now once still too very yet however thus therefore",
    # Reporting verbs, which any story can have
    "say says said",
)

ENGLISH = frozenset(word for group in _GROUPS for word in group.split())

ACRONYMS = ("IT", "WHO", "ME", "AM")
"""Stop words that name something when they stand in capitals in a mixed-case text."""
