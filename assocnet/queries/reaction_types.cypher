// A stimulus's reactions, each with its n-gram frequency and its thesaurus relations.
// $word word: the stimulus
MATCH (:Word {text: $word})-[a:ASSOCIATES]->(r:Word)
RETURN r.text AS reaction, a.count AS answers, a.ngram_frequency AS ngram_frequency, a.relations AS relations
ORDER BY answers DESC, reaction
