// The raw spellings of a reaction, with their counts.
// $word word: the reaction
MATCH (:Word {text: $word})<-[e:RESPONSE]-(:Word)
RETURN e.raw AS raw, sum(coalesce(e.count, 1)) AS answers
ORDER BY answers DESC, raw
