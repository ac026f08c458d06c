# Writes pasted_ordinal.json: as pasted.R, for calls of the package ordinal.
source("tests/answers/common.R")
library(ordinal)

d <- example("wine.csv")
calls <- c(
  "clmm(factor(rating) ~ temp + contact + (1 | judge), data = d, Hess = TRUE)",
  "ordinal::clmm(ordered(rating) ~ temp + (1 | judge), d, link = 'probit', nAGQ = 10)"
)
save_answers(name = "pasted_ordinal", lapply(calls, function(call) list(
  data = "wine.csv", call = call, loglik = c(logLik(eval(str2lang(call)))),
  source = version_of("ordinal")
)))
