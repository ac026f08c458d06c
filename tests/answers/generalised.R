# Writes generalised.json: fits by glmmTMB, with its Wald errors, fitted values and tail chances.
source("tests/answers/common.R")
suppressMessages(library(glmmTMB))

glmm_case <- function(file, formula, family, weights = NULL) {
  data <- example(file)
  data$.row <- factor(seq_len(nrow(data)))
  fit <- do.call(glmmTMB, list(
    as.formula(formula), data = data, weights = if (!is.null(weights)) data[[weights]],
    family = switch(family, binomial = binomial, poisson = poisson, gamma = Gamma("log"), nbinom2)
  ))
  table <- coef(summary(fit))$cond
  case <- list(
    data = file, formula = formula, family = family, weights = weights, loglik = c(logLik(fit)),
    n_parameters = attr(logLik(fit), "df"),
    fixed = list(names = I(rownames(table)), estimate = I(table[, 1]), se = I(table[, 2])),
    sd = lapply(VarCorr(fit)$cond, function(v) I(unname(attr(v, "stddev")))),
    source = version_of("glmmTMB")
  )
  if (family == "negative_binomial") case$theta <- sigma(fit)
  if (family == "gamma") case$shape <- sigma(fit)^-2
  if (file == "epil.csv" && family != "binomial") {
    mean <- fitted(fit)
    below <- if (family == "poisson") ppois(data$y - 1, mean) else pnbinom(data$y - 1, sigma(fit), mu = mean)
    case$fitted <- ends(mean)
    case$below <- ends(below)
  }
  case
}

save_answers(name = "generalised", list(
  glmm_case("cbpp.csv", "cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)", "binomial"),
  glmm_case("cbpp.csv", "I(incidence / size) ~ period + (1 | herd) + (1 | .row)", "binomial", "size"),
  glmm_case("cbpp.csv", "incidence ~ period + offset(log(size)) + (1 | herd)", "poisson"),
  glmm_case("epil.csv", "y ~ lbase * trt + lage + period + (1 | subject)", "poisson"),
  glmm_case("epil.csv", "y ~ lbase * trt + lage + period + (1 | subject)", "negative_binomial"),
  glmm_case("epil.csv", "y ~ lbase + trt + period + (period | subject)", "poisson"),
  glmm_case("epil.csv", "y ~ lbase + trt + (1 | subject) + (1 | period) + (1 | .row)", "poisson"),
  glmm_case("epil.csv", "I(y > 4) ~ lbase + trt + period + (1 | subject)", "binomial"),
  glmm_case("Oats.csv", "yield ~ nitro + (1 | Block / Variety)", "negative_binomial"),
  glmm_case("BtheB.csv", "bdi ~ treatment + month + (month | subject) + (1 | baseline)", "poisson"),
  glmm_case("ChickWeight.csv", "weight ~ Time + (1 | Chick) + (1 | Diet) + (0 + Time | Diet)", "poisson"),
  glmm_case("sleepstudy.csv", "Reaction ~ Days + (Days | Subject)", "gamma"),
  glmm_case("Oats.csv", "yield ~ nitro + Variety + (1 | Block / Variety)", "gamma"),
  glmm_case("ChickWeight.csv", "weight ~ factor(Diet) + (1 | Chick) + (1 | Time)", "gamma")
))
