// The stored theme of a reaction under each stimulus.
// $word word: the reaction
MATCH (:Word {text: $word})-[m:IN_THEME]->(t:ReactionTheme)
RETURN t.stimulus AS stimulus, t.theme AS theme, t.label AS label, m.count AS answers, m.stability AS stability
ORDER BY stimulus
