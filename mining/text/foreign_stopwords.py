"""Stop lists for other languages: those of Stopwords ISO, less the words in them that can be a headline's subject."""

from functools import cache

_NEWS_WORDS = {
    "da": "mand",
    "de": "gott mann mensch menschen mittel ordnung recht rechte rechten suche",
    "es": "acuerdo embargo empleo estado estados general medio pais poder tiempo trabajo usa valor verdad",
    "fr": "droite essai force mine naturel naturelle naturelles retour sein valeur voie état",
    "it": "cima citta città consiglio forza futuro generale gruppo lavoro miliardi mondo paese stati stato uomo vita",
    "no": "arbeid folk makt verdi",
    "pl": "usa",
    "pt": "apoio conselho direita estado grupo maioria obra poder povo sistema trabalho valor viagem área",
    "ro": "acord",
    "ru": (
        "белый вода война время глаз голова голос город дверь дело деньги дорога друг душа жена женщина жизнь земля "
        "книга комната лицо люди мать машина место мир мира москва народ нога ночь окно отец плечо путь работа "
        "ребенок россия рука русский свет сила слово советский стол сторона страна товарищ улица человек"
    ),
    "sv": "beslut höger vänster",
}

# The languages that Snowball stems and Stopwords ISO lacks.
_OWN_LISTS = {
    "ne": (
        "अनि अब अझै आफ्नो उनी उनले एक का कि की के को गरेको गर्न गर्ने छ छन् छैन जुन तर तथा त्यो त्यस थियो देखि नै पछि पनि "
        "बाट भएको भने भन्दा मा यस यी यो र लाई लागि ले वा सँग सम्म हुने हो"
    ),
    "sr": (
        "ako ali bez bi bila bili bilo bio biti da do dok ga ih ili iz je jer još kad kada kako kao kod koja koje koji "
        "kroz li na nad nakon ne nego ni nije od oko po pod posle pre prema pri sa samo se smo su sve ta taj te to uz "
        "već za zbog će što šta ако али без би била били било био бити да до док га их или из је јер још кад када "
        "како као код која које који кроз ли на над након не него ни није од око по под после пре према при са само "
        "се смо су све та тај те то уз већ за због ће што шта"
    ),
    "ta": (
        "அது அந்த அல்லது அவர் அவர்கள் ஆகிய ஆனால் இது இந்த இருந்து இல்லை உள்ள உள்ளது என என்ன என்ற என்று எந்த ஏன் ஒரு "
        "குறித்து கொண்டு தனது பல பற்றி பின் பிறகு போது போன்ற மற்றும் மீது முதல் மூலம் மேலும் வரை வேண்டும்"
    ),
    "yi": (
        "אַז אָבער אָדער און אויך אויף איז איך אין איר אים בײַ געווען דאָס די דעם דער האָבן האָט וואָס ווי וועגן וועט "
        "זי זיי זיך זײַן זענען מיט מיר נאָך ניט נישט עס ער פֿאַר פֿון פון צו"
    ),
}

# ICU's dictionary cuts a Japanese verb's ending into pieces like these.
_ENDINGS = {
    "ja": "した して され された される しい しく って った てい てる ない れた まし ませ だが とは には への から"
}


@cache
def built_in(language: str) -> frozenset[str]:
    """Empty for a language that has no list."""
    from stopwordsiso import stopwords

    own = f"{_OWN_LISTS.get(language, '')} {_ENDINGS.get(language, '')}"
    return frozenset({*stopwords(language), *own.split()} - {*_NEWS_WORDS.get(language, "").split()})
