// A word's embedding neighbours in one model.
// $word word: the word
// $model model = all: all, or a slice such as gender=female
MATCH (:Word {text: $word})-[n:NEIGHBOUR]->(other:Word) WHERE n.model = $model
RETURN other.text AS word, n.rank AS rank, n.cosine AS cosine, n.stability AS stability
ORDER BY rank
