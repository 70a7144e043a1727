// The reactions in one stored theme of a stimulus.
// $stimulus word: the stimulus
// $theme count = 1: the theme's number
MATCH (:Word {text: $stimulus})-[:HAS_THEME]->(t:ReactionTheme)<-[m:IN_THEME]-(w:Word)
WHERE t.theme = $theme
RETURN w.text AS reaction, m.count AS answers, m.stability AS stability
ORDER BY answers DESC, reaction
