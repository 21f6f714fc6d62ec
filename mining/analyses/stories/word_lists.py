"""English words that stories treat in a way of their own."""

import pyarrow as pa
import pyarrow.compute as pc

SEASONS = "spring|summer|autumn|fall|winter|seasons?|holidays?|half|year|week|today"
"""These come round every year, as dates do."""

MARKET_MOVES = (
    "(?:plunge|slide|tumble|dive|slump|sink|skid|soar|rebound|pare|slip|dip|climb|gain|drop|jump)s?|"
    "fears|worries|hopes|woes|jitters|gloom|grim|aversion"
)
"""These tell how prices took the news, and not what it was."""

PREPOSITIONS = "amid|amidst|despite|following|near|since|toward|towards|without"
"""Those that are not stop words."""

_NAMES_AND_ADJECTIVES = """
afghanistan:afghan albania:albanian algeria:algerian angola:angolan argentina:argentine argentina:argentinian
armenia:armenian australia:australian austria:austrian azerbaijan:azeri bahrain:bahraini bangladesh:bangladeshi
belarus:belarusian belgium:belgian bolivia:bolivian bosnia:bosnian brazil:brazilian britain:british bulgaria:bulgarian
burma:burmese cambodia:cambodian canada:canadian catalonia:catalan chechnya:chechen chile:chilean china:chinese
colombia:colombian congo:congolese crimea:crimean croatia:croatian cuba:cuban cyprus:cypriot denmark:danish
ecuador:ecuadorean egypt:egyptian estonia:estonian ethiopia:ethiopian fiji:fijian finland:finnish france:french
georgia:georgian germany:german ghana:ghanaian greece:greek guatemala:guatemalan haiti:haitian honduras:honduran
hungary:hungarian iceland:icelandic india:indian indonesia:indonesian iran:iranian iraq:iraqi ireland:irish
israel:israeli italy:italian japan:japanese jordan:jordanian kazakhstan:kazakh kenya:kenyan korea:korean kuwait:kuwaiti
kyrgyzstan:kyrgyz lanka:lankan latvia:latvian lebanon:lebanese liberia:liberian libya:libyan lithuania:lithuanian
malaysia:malaysian mali:malian mexico:mexican morocco:moroccan nepal:nepalese nepal:nepali netherlands:dutch
nicaragua:nicaraguan nigeria:nigerian norway:norwegian pakistan:pakistani peru:peruvian philippines:filipino
poland:polish portugal:portuguese qatar:qatari romania:romanian russia:russian rwanda:rwandan scotland:scottish
serbia:serbian slovakia:slovak somalia:somali spain:spanish sudan:sudanese sweden:swedish switzerland:swiss
syria:syrian taiwan:taiwanese thailand:thai tibet:tibetan tunisia:tunisian turkey:turkish uganda:ugandan
ukraine:ukrainian uzbekistan:uzbek venezuela:venezuelan vietnam:vietnamese wales:welsh yemen:yemeni zambia:zambian
zimbabwe:zimbabwean
"""
_NAME_OF = {
    adjective + ending: name
    for name, adjective in (pair.split(":") for pair in _NAMES_AND_ADJECTIVES.split())
    for ending in ("", "s")
}
NATIONS = frozenset(_NAME_OF.values())


def with_names_of_nations(words: pa.StringArray) -> pa.StringArray:
    """With "greece" in place of "greek" and "greeks", since headlines use all three for one story."""
    names = pa.array(_NAME_OF.values(), pa.string()).take(pc.index_in(words, pa.array(_NAME_OF, pa.string())))
    return pc.coalesce(names, words)
