# One turn of mmrm for bench/repeated.js: a simulated trial, and each model's fit to it, as JSON.
# Usage: Rscript bench/repeated.R MODELS_AS_JSON
suppressMessages(library(mmrm))
set.seed(1)
people <- 1000
visits <- 8
sds <- seq(1, 2, length.out = visits)
covariance <- outer(sds, sds) * (0.3 + 0.7 * 0.7^abs(outer(1:visits, 1:visits, "-")))
each <- function(values) rep(values, each = visits)
trial <- data.frame(
  id = each(factor(1:people)), visit = factor(paste0("V", 1:visits)),
  arm = each(gl(2, 1, people, c("control", "drug"))), baseline = each(rnorm(people)),
  site = each(factor(sample(LETTERS[1:20], people, TRUE)))
)
errors <- c(t(chol(covariance)) %*% matrix(rnorm(people * visits), visits))
trial$y <- with(trial, round(baseline + 0.05 * (arm == "drug") * as.integer(visit) + errors, 4))
stays <- as.integer(trial$visit) <= each(1 + rgeom(people, 0.04))
trial <- trial[stays & runif(nrow(trial)) > 0.05, ]

time_fit <- function(formula) {
  fit <- function() {
    model <- mmrm(as.formula(formula), trial)
    list(loglik = c(logLik(model)), df = unname(coef(summary(model))[, "df"]))
  }
  fit() # As in the browser, the first fit only warms up.
  took <- system.time(answer <- fit())
  c(answer, seconds = took[["elapsed"]])
}
formulas <- jsonlite::fromJSON(commandArgs(trailingOnly = TRUE)[1])
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = NA, list(
  csv = paste(capture.output(write.csv(trial, row.names = FALSE)), collapse = "\n"),
  fits = lapply(formulas, time_fit)
)))
