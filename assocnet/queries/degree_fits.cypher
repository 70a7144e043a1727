// The stored power-law fits and their verdicts.
MATCH (f:DegreeFit)
RETURN f.degree AS degree, f.alpha AS alpha, f.xmin AS xmin, f.n_tail AS n_tail, f.ks AS ks,
       f.p_value AS p_value, f.verdict AS verdict
ORDER BY degree
