"""The word lists of the check. A word that is missing here costs a paraphrase; it must then match by its stem."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _groups(groups: str) -> dict[str, str]:
    """`a b c; d e` maps each word to the first of its group."""
    return {word: group.split()[0] for group in groups.split(";") for word in group.split()}


BE = _set("am is are was were be been being get gets got")
DETERMINERS = _set("a an the its their his her our this these those")
PRONOUNS = _set("it its they their them he his him she her this these those")
SPEAKER = _set("i me my mine myself we us")
FILLERS = _set(
    """do does did done has have had having that there then also too just still really very so as both
    either such itself themselves himself herself currently now already indeed actually yes well ve ll re d m s
    total called named located situated thereby thus therefore hence finally eventually"""
)
NEGATIONS = _set(
    """not no never none nobody nothing nowhere neither hardly rarely seldom unable
    nicht kein keine keinen keinem keiner nie niemals nichts ohne pas jamais aucun aucune sans nunca jamas ningun
    ninguna nao nenhum nenhuma non mai nessun senza niet geen nooit zonder inte ikke aldrig aldri ingen ekki ei eivat
    nem nigdy nikdy bez nu degil yok asla tidak bukan belum jangan tanpa hindi khong
    не нет никогда нельзя без ні δεν μην לא אין لا لم لن ليس नहीं मत 안 못"""
)
"""With those of other languages, without their accents."""
COMMON = _set(
    """the a an is are was were be been has have had does did and or but of to in on at by for from with that this it
    its we i my our not all every each only will can must after before when than into which who they she get gets
    uses one two three seconds hour hours days weeks months years"""
)
"""A sentence with none of these may be in any language."""
FRONTED = _set("am um im ab seit nach vor bis bei jede jeden jedes op om sinds elke pa sedan varje")
"""These open a phrase of time or place in German, Dutch or Swedish."""
FAILURES = _set("fail fails failed refuse refuses refused decline declined forgot forget neglected ceased")
"""These deny the verb that follows `to`."""
HEDGES = _groups(
    """may might could maybe perhaps possibly probably likely allegedly reportedly supposedly apparently;
    would; should ought; plan plans planned planning intend intends intended; hope hopes hoped hoping wish wishes;
    want wants wanted; propose proposes proposed suggest suggests suggested; consider considers considering;
    think thinks thought thinking believe believes believed suspect suspects suspected; try tries tried trying;
    deny denies denied; false untrue myth rumor rumour; former formerly previously; almost nearly; stopped quit;
    sometimes occasionally; whether unclear doubt doubts; proposal idea attempt option;
    avoid avoids avoided prevent prevents prevented; forbid forbids forbidden prohibit prohibits prohibited banned"""
)
"""A statement that holds one of these does not assert what follows it."""

LIMITS = _set("some few most several half certain partly partially mostly fake mock failed previous old other second")
"""A claim that leaves one of these out says more than its evidence."""

JOINS = _set("and or nor but yet whereas while ;")
LINKS = _groups("if provided; when whenever once; unless; because; although though; which who whose where")
PREPOSITIONS = _groups(
    """in at on inside within during upon; to into onto toward towards; from; by; of; for; with via through; about;
    before; after; until till; since; without; against; between; behind; over; under; above; below; outside; than"""
)
STRICT_PREPOSITIONS = _set("before after until since without against behind over under above below outside than")
"""These change the meaning when they are added, dropped or exchanged for another."""
TIMES = _set("before after until")
"""A whole clause may stand under these."""

MONTHS = "(?-i:January|February|March|April|May|June|July|August|September|October|November|December)"
PHRASES = {
    r"can't|cannot": "can not",
    r"won't": "will not",
    r"n't": " not",
    r"no longer(?! than)|no one": "not",
    r"lack(?:s|ed)?(?= an? | any | the )": "has not",
    r"not only|not just": "",
    r"as well as|but also|along with": "and",
    r"instead of|rather than|in place of|except for|except|apart from|other than|unlike": "instead_of",
    r"because of|due to|owing to|as a result of": "because",
    r"since(?= (?:\w+ ){1,3}(?:is|are)\b)": "because",
    r"(is|are|was|were) (not )?(?:set to|configured to be|equal to)": r"\1 \2",
    r"lies(?= (?:\d+|in|on|at|near|between|north|south|east|west)\b)": "is",
    r"(?:going|gonna) to(?= (?-i:[a-z]))(?! (?:the|an?|my|his|her|our|their) )": "will",
    r"on ((?:mon|tues|wednes|thurs|fri|satur|sun)day)s": r"on every \1",
    r"(from \w+(?: \w+)?) (?:until|till)": r"\1 to",
    rf"({MONTHS}) (\d\d?)(?:st|nd|rd|th)?(?:,(?= \d{{4}}))?": r"\2 \1",
    r"(?:goes|gone|go) up(?= by| from)": "increases",
    r"went up(?= by| from)": "increased",
    r"(?:goes|gone|go) down(?= by| to| from)": "decreases",
    r"went down(?= by| to| from)": "decreased",
    r"(?:works|serves) as": "is",
    r"(?:worked|served) as": "was",
    r"compatible with|works with": "supports",
    r"by running": "with",
    r"between (\d[\d,.]*) and(?= \d)": r"from \1 to",
    r"an?(?= (?:hundred|thousand|million|billion|(?:day|week|month|year) ago)\b)": "1",
    r"(than|over|under|for|within|after) an?(?= (?:minute|hour|day|week|month|year)\b)": r"\1 1",
    r"prior to": "before",
    r"as long as|in case": "if",
    r"(?<!is )(?<!are )(?<!was )(?<!were )(?<!be )used to": "formerly",
    r"(?:is|are) required to|ha(?:s|ve) to|needs? to": "must",
    r"(?:is|are)( not)? (?:able|allowed|permitted) to": r"can\1",
    r"in charge of|responsible for": "owning",
    r"turned off|switched off": "disabled",
    r"turned on|switched on": "enabled",
    r"takes? place": "happens",
    r"took place": "happened",
    r"using|by means of": "with",
    r"nightly": "every night",
    r"daily": "every day",
    r"hourly": "every hour",
    r"weekly": "every week",
    r"monthly": "every month",
    r"quarterly": "every quarter",
    r"yearly|annually": "every year",
    r"once an?(?= (?:hour|day|night|week|month|quarter|year))": "every",
    r"an?(?= (?:second|minute|hour|day|week|month|year)\b(?! ago))": "per",
    r"twice": "2 times",
    r"per cent": "percent",
}
BOUNDS = {
    r"about|around|roughly|approximately": "",
    r"at most|up to|as (?:much|many) as|(?:no|not) more than|a maximum of": "≤",
    r"at least|(?:no|not) (?:less|fewer) than|a minimum of": "≥",
    r"(?:more|larger|bigger|greater|longer|higher|older) than|over|above|exceed(?:s|ing)?": ">",
    r"(?:less|fewer|smaller|shorter|lower|younger|newer) than|under|below": "<",
}
"""What may stand before a number, and then is part of it."""
OPEN_ENDS = {"later|newer|higher|above|more|greater": "≥", "earlier|older|lower|below|less|fewer": "≤"}
"""The same after a number: `3.11 or later`."""

NUMBERS = {
    **{
        word: value
        for value, word in enumerate(
            """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
            seventeen eighteen nineteen""".split()  # noqa: SIM905
        )
    },
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "seventy": 70,
    "eighty": 80,
    "ninety": 90,
}
UNITS = _groups(
    """ms millisecond milliseconds; second seconds s sec secs; minute minutes min mins; hour hours h hr hrs; day days;
    week weeks; month months; year years; byte bytes; kb kilobyte kilobytes; mb megabyte megabytes; kib; mib; gib; tib;
    gb gigabyte gigabytes; tb terabyte terabytes; percent %; $ dollar dollars usd; € euro euros eur; £ pound pounds gbp;
    am; pm; km kilometres kilometers; mile miles; kg kilogram kilograms; hundred; thousand k; million; billion; times"""
)

IRREGULAR = _groups(
    """go went gone goes; keep kept; choose chose chosen; send sent; build built; rebuild rebuilt; write wrote written;
    run ran; make made; take took taken; give gave given; buy bought; sell sold; pay paid; find found; hold held;
    lead led; leave left; meet met; say said; tell told; see saw seen; win won; lose lost; begin began begun;
    break broke broken; bring brought; teach taught; speak spoke spoken; drive drove driven; eat ate eaten; feel felt;
    fly flew flown; grow grew grown; know knew known; spend spent; throw threw thrown; come came; become became;
    catch caught; draw drew drawn; hide hid hidden; show shown; freeze froze frozen; rise rose risen; fall fell fallen;
    child children; person people; read; set; put; cut; shut; split"""
)
SYNONYMS = _groups(
    """keep store retain hold save persist; choose pick select opt decide; remove delete erase purge;
    start begin launch; end finish complete; buy purchase acquire; need require mandatory necessary; allow permit;
    reject refuse; raise throw; send transmit; make create; fix repair resolve; move relocate migrate switch;
    own owner; manage manager; maintain maintainer; lead leader; every each per; all everyone everybody; large big;
    small little; fast quick rapid; show display; say tell mention; like enjoy love; help assist;
    check verify validate; happen occur; control determine govern; establish founded founder; cause trigger;
    change modify alter; increase grow rise boost; decrease reduce fall lower shrink; live reside; child kid;
    app application; database db; repo repository; config configuration; doc documentation; production prod;
    postgresql postgres; kubernetes k8s; run execute; error fault; contain include consist comprise; photo picture;
    mother mom mum; father dad; job task; only solely exclusively; defeat beat; connect link;
    offer provide supply available; receive obtain; usually typically normally generally;
    mainly primarily chiefly largely; answer reply respond; talk speak; build construct; enable activate;
    disable deactivate; postpone delay defer; whole entire; stay remain; film movie; author writer write;
    mean indicate signify; direct director; produce producer; compose composer; design designer; win winner;
    famous renowned; hard difficult; sick ill; home house; trip journey;
    fail failure; die death; marry marriage; lose loss; born birth; afraid scared"""
)
WIDER = {
    "contain": _set("keep"),
    "keep": _set("live"),
    "produce": _set("generate make"),
    "expire": _set("last"),
    "increase": _set("raise higher double"),
    "higher": _set("increase"),
    "decrease": _set("drop cut halve"),
    "link": _set("associate relate"),
    "base": _set("headquarter"),
    "visit": _set("go travel"),
    "release": _set("publish launch ship"),
    "send": _set("ship forward deliver email route post"),
    "make": _set("build generate produce"),
    "remove": _set("drop"),
    "happen": _set("hold schedule appear"),
    "use": _set("listen run keep rely choose adopt write build depend move connect employ serve base power"),
    "run": _set("listen host deploy schedule"),
    "go": _set("attend visit travel receive"),
    "handle": _set("serve process manage"),
    "process": _set("handle"),
    "give": _set("award grant"),
    "accept": _set("take allow"),
    "show": _set("print list"),
    "attend": _set("go"),
    "support": _set("accept read handle"),
    "last": _set("expire take end"),
}
"""A claim may use the key where the evidence has any of the narrower words, and not the other way round."""
IMPLIED = {
    "use": _set("with using via"),
    "team": _set("we our"),
    "contain": _set("has have"),
    "recently": _set("just"),
}
"""A claim may add the key where the evidence has any of these small words: `done with X` says that X is used."""
KINDS = _set("function method class option flag command setting parameter variable column table field file endpoint")
"""What a claim may call an identifier that the evidence calls nothing."""
MEASURES = _set("value amount number interval period duration")
"""What a claim may call a figure."""
SAYING = _set("say says said mention mentions mentioned states stated notes noted explains explained shared told")
CHOOSING = _set("choose prefer favor favour recommend")
"""After these, `over` means `and not`."""
