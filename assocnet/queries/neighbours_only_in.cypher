// A word's neighbours that one model has and another lacks. One with low stability may differ by chance.
// $word word: the word
// $model model: the model that has them, such as gender=female
// $other model = all: the model that lacks them
MATCH (:Word {text: $word})-[n:NEIGHBOUR]->(neighbour:Word) WHERE n.model = $model OR n.model = $other
WITH neighbour.text AS word, sum(CASE WHEN n.model = $other THEN 1 ELSE 0 END) AS other_model_count,
     min(n.rank) AS rank, min(n.cosine) AS cosine, min(n.stability) AS stability
WHERE other_model_count = 0
RETURN word, rank, cosine, stability
ORDER BY rank
