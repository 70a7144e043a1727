// A stimulus's stored themes, with their shares of its answers. The remaining answers are unassigned.
// $stimulus word: the stimulus
MATCH (:Word {text: $stimulus})-[:HAS_THEME]->(t:ReactionTheme)
RETURN t.theme AS theme, t.label AS label, t.share AS share, t.size AS reactions, t.answers AS answers
ORDER BY theme
