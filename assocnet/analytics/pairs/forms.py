"""Recognise inflections, derivations and compounds of a word by their spelling.

The rules prefer a false positive (corn, corner) to a false negative, which would put a list's target in the list.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

from rapidfuzz.distance import Prefix

_MIN_STEM_LENGTH = 3
_MIN_CONTAINED_LENGTH = 4  # shorter words occur in others by chance: art in heart
_MAX_ENDING_LENGTH = 3
_PREFIXES = "a un in im dis mis non re over under"
_SUFFIXES = """s es 's d ed ing er r or est st y ly ily ish ness ful less ment ion ation ity al ial ical ic ous
    ive able ible ist ism ian ance ence ant ent en ize ise th dom hood ship a o as os"""
_IRREGULAR_FORMS = """
    be,am,is,are,was,were,been,being bear,bore,born,birth beat,beaten begin,began,begun bend,bent bind,bound
    bite,bit,bitten bleed,bled,blood blow,blew,blown break,broke,broken breed,bred bring,brought build,built burn,burnt
    buy,bought catch,caught choose,chose,chosen,choice come,came creep,crept deal,dealt die,dying,dead,death dig,dug
    do,does,did,done,doing draw,drew,drawn dream,dreamt drink,drank,drunk drive,drove,driven eat,ate,eaten
    fall,fell,fallen feed,fed feel,felt fight,fought find,found flee,fled fly,flew,flown,flight forget,forgot,forgotten
    freeze,froze,frozen get,got,gotten give,gave,given go,goes,went,gone,going grow,grew,grown hang,hung have,has,had
    hear,heard hide,hid,hidden hold,held keep,kept kneel,knelt know,knew,known lay,laid lead,led leap,leapt lend,lent
    lie,lying,liar light,lit lose,lost,loss make,made mean,meant meet,met pay,paid ride,rode,ridden ring,rang,rung
    rise,risen run,ran say,said see,saw,seen,sight seek,sought sell,sold,sale send,sent shake,shook,shaken shine,shone
    shoot,shot show,shown shrink,shrank,shrunk sing,sang,sung,song sink,sank,sunk sit,sat sleep,slept slide,slid
    smell,smelt speak,spoke,spoken,speech speed,sped spend,spent spin,spun stand,stood steal,stole,stolen stick,stuck
    sting,stung stink,stank,stunk strike,struck swear,swore,sworn sweep,swept swim,swam,swum swing,swung
    take,took,taken teach,taught tear,tore,torn tell,told think,thought throw,threw,thrown tie,tying wake,woke,woken
    wear,wore,worn weep,wept win,won write,wrote,written child,children foot,feet goose,geese louse,lice man,men
    mouse,mice ox,oxen tooth,teeth woman,women good,better,best bad,worse,worst anger,angry hunger,hungry deep,depth
    high,height hot,heat long,length strong,strength wide,width wise,wisdom thief,theft proud,pride young,youth"""


class WordForms:
    """`lemmas` maps a word to its stored lemma. The affixes and irregular forms are English."""

    def __init__(self, lemmas: Mapping[str, str], language: str | None) -> None:
        self._lemmas = lemmas
        self._language = language
        groups = [group.split(",") for group in _IRREGULAR_FORMS.split()] if language in (None, "en") else []
        self._base_forms = {form: group[0] for group in groups for form in group}
        self.get_stems = cache(self._compute_stems)

    def share_stem(self, word: str, other: str) -> bool:
        """Return whether two words have one lemma, or differ by a known affix."""
        return not self.get_stems(word).isdisjoint(self.get_stems(other))

    def is_form(self, word: str, target: str) -> bool:
        """Return whether `word` or a part of it shares a stem with `target`, or either word contains the other."""
        if any(self.share_stem(part, target) for part in {word, *re.split(r"[\s-]+", word)}):
            return True
        shorter, longer = sorted([word, target], key=len)
        is_ideographic = unicodedata.east_asian_width(shorter[0]) == "W"
        if shorter in longer and (len(shorter) >= _MIN_CONTAINED_LENGTH or is_ideographic):
            return True
        if self._language == "en" or (self._language is None and longer.isascii()):
            return False
        stem_length = Prefix.similarity(word, target)
        return stem_length >= max(_MIN_STEM_LENGTH, len(shorter) - 2, len(longer) - _MAX_ENDING_LENGTH)

    def _compute_stems(self, word: str) -> frozenset[str]:
        stems = {word, self._lemmas.get(word, word)}
        if self._language in (None, "en"):
            stripped = {word.removeprefix(prefix) for prefix in _PREFIXES.split()}
            stems |= {stem for stem in stripped if len(stem) >= _MIN_CONTAINED_LENGTH}
            stems |= _strip_suffixes(word)
        return frozenset(stems | {self._base_forms[stem] for stem in stems if stem in self._base_forms})


def _strip_suffixes(word: str) -> set[str]:
    """Return the words from which one suffix could have made `word`, undoing the spelling changes."""
    stems = {word[:-3] + "f", word[:-3] + "fe"} if word.endswith("ves") else set()
    for suffix in filter(word.endswith, _SUFFIXES.split()):
        stem = word.removesuffix(suffix)
        if len(suffix) == 1 and suffix in "dr" and not stem.endswith("e"):
            continue
        stems.add(stem)
        if suffix[0] in "aeiouy":
            stems.add(stem + "e")
            if stem[-1:] == stem[-2:-1]:
                stems.add(stem[:-1])
        if stem.endswith("i"):
            stems.add(stem[:-1] + "y")
    return {stem for stem in stems if len(stem) >= _MIN_STEM_LENGTH}
