// The pairs of frequent reactions that people gave to a stimulus in one list, as the build stored them.
// $word word: the stimulus
// $top count = 20: maximum number of rows
MATCH (:Word {text: $word})-[:ASSOCIATES]->(a:Word)-[c:CO_OCCURS]->(b:Word)
WHERE c.stimulus = $word
RETURN a.text AS reaction, b.text AS other, c.respondents AS respondents, c.jaccard AS jaccard
ORDER BY respondents DESC, jaccard DESC, reaction, other LIMIT $top
