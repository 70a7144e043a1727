// The words that are linked to a word in either direction, by the sum of the counts.
// $word word: the word
// $top count = 20: maximum number of rows
MATCH (w:Word {text: $word})-[a:ASSOCIATES]-(other:Word) WHERE other.code <> w.code
RETURN other.text AS word, sum(a.count) AS answers
ORDER BY answers DESC, word LIMIT $top
