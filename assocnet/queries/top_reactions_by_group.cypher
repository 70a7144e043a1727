// The most frequent reactions to a stimulus in each group, with their share of that group's answers.
// $word word: the stimulus
// $attribute attribute = gender: the attribute that defines the groups
// $top count = 5: maximum rank within a group; tied reactions share a rank
MATCH (:Word {text: $word})-[e:RESPONSE]->(r:Word)
WHERE e.{{attribute}} IS NOT NULL
WITH e.{{attribute}} AS value, r.text AS reaction, sum(coalesce(e.count, 1)) AS answers, max(e.asked) AS asked
WITH value, sum(answers) AS listed_total, max(asked) AS asked_total, collect(answers) AS counts,
     collect({reaction: reaction, answers: answers}) AS entries
UNWIND entries AS entry
UNWIND counts AS other_count
WITH value, coalesce(asked_total, listed_total) AS total, entry.reaction AS reaction, entry.answers AS answers,
     1 + sum(CASE WHEN other_count > entry.answers THEN 1 ELSE 0 END) AS rank
WHERE rank <= $top
RETURN value, rank, reaction, answers, 1.0 * answers / total AS share
ORDER BY value, rank, reaction
