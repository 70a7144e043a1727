// The numbers of respondents and answers in each group.
// $attribute attribute = gender: the attribute that defines the groups
MATCH (:Word)-[e:RESPONSE]->(:Word)
WITH e.{{attribute}} AS value, e.respondent AS respondent, sum(coalesce(e.count, 1)) AS answer_count
RETURN value, count(respondent) AS respondents, sum(answer_count) AS answers
ORDER BY value
