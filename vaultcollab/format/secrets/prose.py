"""What follows a label and is no secret: talk about one, or the name under which it is kept. Pure."""

from vaultcollab.format.patterns import regex

_PLAIN_WORDS = """
    a about above actually after again all already also always an and any are as ask at await bad basic
    bcrypt be bearer because been before being below between blank bool boolean both broken but by bytes can
    cannot case change check correct could credentials currently default different do does done each either
    else empty enough enter example field fine first for forgot forgotten from function get gone good had
    has hash have here hidden how i if in incorrect insecure into invalid is it its just kept key keys known
    last least left like long lost mandatory max may min minimum missing more must my need needs never new
    next no none not now number object of off ok okay old on once one only optional or other our out over
    pass passphrase password passwords placeholder plain plaintext present probably public ready really
    redacted reset right safe same scrypt secret secrets secure see self sensitive sent set short should
    shown simple since so some stale still str strong tbd text that the their them then there these they
    this to todo token tokens too under unique unknown unset until up use usually valid varchar very via was
    we weak were what when where which who why will with within without written wrong yes you your
"""
_PLAIN = frozenset(_PLAIN_WORDS.split())
_KEYWORDS = frozenset(
    (
        "none",
        "null",
        "true",
        "false",
        "undefined",
        "string",
        "value",
        "required",
        "same-origin",
        "include",
        "password",
    )
)
_ENDINGS = ("ed", "ing", "ble", "tion")
_CHINESE_FUNCTION_WORDS = regex(
    "[的了吗嗎呢吧不没沒在已请請见見用是哪否要会會能被和或待未无無需须須我你他这這那位个個由同错錯空]"
    "|什[么麼]|多少|明文|加密|哈希|必填|重置|修改|默[认認]|忘[记記]|[过過]期|[随隨][机機]|生成|保存|存[储儲]|密[码碼]"
)
# $NAME, %NAME%, a template's field, a link, <name>, a flag, stars, your_key, or SOME_NAME.
_STAND_IN = regex(
    r"\$(?:[{(]|env:|[A-Z][A-Z0-9_]*+\b|[a-z][A-Za-z_]*+\Z)|%\w+%|%[s(]|\{\{|\[\[|<[^<>]*+>\Z|\{[\w.:]*+(?:\}|\Z)"
    r"|--?[a-z][a-z-]*+\Z|[xX*.…_-]++\Z|(?i:your|the)[_-]|[A-Z]++(?:[_:][A-Z]++)++\Z"
)
# A bracket, f"…", a call, a subscript, an attribute, a cmdlet, or a variable such as db_password.
_EXPRESSION = regex(
    r"[(\[{]|[a-z]{1,2}[\"']|[!&*]?[A-Za-z_][A-Za-z_]++\d{0,3}(?:[(\[<]|(?:\??\.|::|->)[A-Za-z_]{2})"
    r"|[a-z_][a-z\d_]*+(?:\.\w++)*+\(|(?:Get|Read|New|ConvertTo)-[A-Z]"
    r"|[A-Za-z_]*(?:_(?i:pass(?:word)?|pwd|secret|token|key)|[a-z](?:Password|Secret|Token|Key))[A-Za-z_]*+\Z"
)


def is_plain(word: str) -> bool:
    """English that describes a password is mostly function words, participles and a few adjectives."""
    pieces = word.lower().strip("!?").replace("'s", "").split("-")
    return all(piece in _PLAIN or is_a_keyword(piece) or piece.endswith(_ENDINGS) for piece in pieces)


def is_a_keyword(word: str) -> bool:
    return word.lower() in _KEYWORDS


def is_chinese_prose(text: str) -> bool:
    return bool(_CHINESE_FUNCTION_WORDS.search(text))


def names_a_value(word: str, *, is_literal: bool) -> bool:
    """A variable, a placeholder, or code that fetches the value."""
    return bool(_STAND_IN.match(word) or (not is_literal and _EXPRESSION.match(word)))
