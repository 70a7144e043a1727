// The stored embedding models, with the mean stability of their neighbours.
MATCH (:Word)-[n:NEIGHBOUR]->(:Word)
RETURN n.model AS model, count(*) AS edges, avg(n.stability) AS mean_stability
ORDER BY model
