// The stimuli that evoke a word, the strongest first.
// $word word: the reaction
// $top count = 20: maximum number of rows
MATCH (:Word {text: $word})<-[a:ASSOCIATES]-(s:Word)
RETURN s.text AS stimulus, a.count AS answers, a.forward AS forward
ORDER BY forward DESC, answers DESC, stimulus LIMIT $top
