// The words in a sibling cluster.
// $cluster count: the cluster's id
MATCH (:Cluster {id: $cluster})<-[:MEMBER_OF*1..100]-(w:Word)
RETURN w.text AS word, w.answers + w.frequency AS occurrences
ORDER BY occurrences DESC, word
