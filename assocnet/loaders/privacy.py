"""Detect the personal data that survey tools include in their exports."""

import re
from collections import Counter
from collections.abc import Sequence

_PERSONAL_DATA_PATTERN = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+"  # e-mail
    r"|(\d{1,3}\.){3}[\d*x]{1,3}(:\d+)?"  # IPv4
    r"|(?=.*::|(.*:){7})[0-9a-f:.]{3,45}"  # IPv6
    r"|\+\d[\d\s()-]{8,18}"  # international telephone number
    r"|\d?[ -]?\(?\d{3}\)?[ .-]\d{3}[ .-]\d{2}[ -]?\d{2}"  # national telephone number
    r"|@\w[\w.]{2,}|(https?://|www\.|t\.me/|vk\.com/)\S+"  # handle or profile URL
    # Postal address: a street type and a house number.
    r"|(?=.*\d)(?=.*\s).*(\b(street|st|road|rd|avenue|ave|lane|drive|apt|calle|avenida|rue|rua|via|ul|ул|улица"
    r"|проспект|кв)\b|stra(ss|ß)e\b|str\.).*",
    re.IGNORECASE,
)
# Matched against a label's lower-case words. A match is a prior that the column's values must confirm.
_PERSONAL_LABEL_PATTERN = re.compile(
    r"\b((user|full|first|last|sur|nick|vor|nach|spitz)?names?|nick|alias|handle|login|initials|signature|contact"
    r"|(tele)?phone(number)?|tel|mobile|e?mail(address)?|address|post ?code|zip ?code|passport|student ?(id|number|no)"
    r"|telegram|whatsapp|instagram|twitter|facebook|skype|discord|wechat|matr[ií][ck]\w+|tel[eé]fon\w*|téléphone"
    r"|nombre|apellidos?|apodo|correo|dirección|(pré|pre)?nom|pseudo|(cog|sobre)?nome|adres(se)?|anschrift|naam|namn"
    r"|navn|imię|nazwisko|jméno|soyad\w*|isim|nama|όνομα|имя|фамилия|отчество|фио|ф и о|ник|никнейм|телефона?"
    r"|телеграмм?|адрес|почта|ім я|прізвище|الاسم|שם|이름)\b"
    "|姓名|名字|名前|氏名|昵称|电话|電話|地址|住所|学号"
)
# Labels of ids that an institution issued. As stimuli, these words are ordinary.
_ISSUED_ID_LABEL_PATTERN = re.compile(
    r"\b(student\w*|stud? ?(id|no|nr|num)|pupil|employee|staff|patient|(uni|university|campus|net|national) ?id|ssn|dni"
    r"|cpf|pesel|(roll|reg|registration|enrol+ment) ?(id|no|number)|matr?ic\w*|matr ?nr|estudiante|alumn[oa]|aluno"
    r"|legajo|[ée]tudiante?|öğrenci|студен\w+|зач[её]т\w+|снилс)\b|學號|学籍|学生|학번"
)
_SERIAL_NUMBER_PATTERN = re.compile(r"(\D*)0*\d{1,4}")
_NAME_PARTICLES = {"de", "del", "la", "da", "dos", "di", "van", "von", "der", "bin", "al"}
SAMPLE_SIZE = 2000
_MAX_VALUE_LENGTH = 300


def contains_personal_data(values: Sequence[str]) -> bool:
    """Return whether over a fifth of a column's distinct `values` are addresses, telephone numbers or handles."""
    sample = _sample_values(values)
    match_count = sum(bool(_PERSONAL_DATA_PATTERN.fullmatch(value)) for value in sample)
    return 5 * match_count > len(sample)


def contains_personal_ids(ids: Sequence[str], label: str = "") -> bool:
    """Return whether distinct respondent `ids`, from a column named `label`, identify people outside the study.

    They do if they are contact details, if over half have the form of a personal name, or if `label` denotes a
    personal number or a login and they are not serial numbers such as 17 or P017.
    """
    if (is_personal_label(label) or is_issued_id_label(label)) and not _are_serial(ids):
        return True
    names = [value for value in _sample_values(ids) if is_full_name(value) or is_capitalised_word(value)]
    # Labels such as "Subject A" and "Subject B" share their first word.
    has_varied_names = len({name.split()[0] for name in names}) > 1
    return (has_varied_names and 2 * len(names) > len(_sample_values(ids))) or contains_personal_data(ids)


def is_personal_label(label: str) -> bool:
    """Return whether a column label could denote a name, a contact detail or a personal number."""
    return bool(_PERSONAL_LABEL_PATTERN.search(_split_words(label)))


def is_issued_id_label(label: str) -> bool:
    """Return whether a column label could denote an id that an institution issued, such as a student number."""
    return bool(_ISSUED_ID_LABEL_PATTERN.search(_split_words(label)))


def is_capitalised_word(value: str) -> bool:
    """Return whether `value` is one word of three or more letters, of which only the first is upper case."""
    return len(value) > 2 and value.isalpha() and value.istitle()


def is_full_name(value: str) -> bool:
    """Return whether `value` consists of two to four capitalised words or initials."""
    words = [word for word in value.split() if word not in _NAME_PARTICLES]
    return 2 <= len(words) <= 4 and all(word[0].isupper() for word in words) and not re.search(r"\d", value)


def _split_words(label: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", label).lower()


def _are_serial(ids: Sequence[str]) -> bool:
    """Return whether four fifths of `ids` are numbers below 10,000 after one of three prefixes."""
    sample = _sample_values(ids)
    prefix_counts = Counter(match[1] for value in sample if (match := _SERIAL_NUMBER_PATTERN.fullmatch(value)))
    serial_counts = [count for _, count in prefix_counts.most_common(3) if count > 1 or len(prefix_counts) == 1]
    return 5 * sum(serial_counts) >= 4 * len(sample)


def _sample_values(values: Sequence[str]) -> list[str]:
    return [value.strip()[:_MAX_VALUE_LENGTH] for value in values[:SAMPLE_SIZE] if value.strip()]
