# Writes zero_means.json: the means of models whose zeros have a formula, in a typical cluster.
# glmmTMB predicts each mean with its error, and emmeans gives the two predictors' marginal means.
source("tests/answers/common.R")
suppressMessages({ library(glmmTMB); library(emmeans) })
data <- example("Salamanders.csv")

zero_case <- function(formula, zero_formula, family, zeros, theirs) {
  fit <- do.call(glmmTMB, list(
    as.formula(formula), data = data, ziformula = as.formula(zero_formula), family = theirs
  ))
  grid <- data.frame(mined = factor(levels(data$mined)), cover = mean(data$cover), site = NA)
  means <- predict(fit, grid, type = "response", se.fit = TRUE, re.form = NA)
  case <- list(
    formula = formula, family = family, options = list(zeros = zeros, zero_formula = zero_formula),
    estimate = I(unname(means$fit)), se = I(unname(means$se.fit)), source = version_of("glmmTMB", "emmeans")
  )
  if (zeros == "inflated") {
    part <- function(component) summary(emmeans(fit, "mined", component = component))$emmean
    case$by_emmeans <- I(exp(part("cond")) * plogis(-part("zi")))
  }
  case
}

save_answers(name = "zero_means", list(
  zero_case("count ~ mined + (1 | site)", "~ mined", "poisson", "inflated", poisson),
  zero_case("count ~ mined + cover + (1 | site)", "~ mined * cover", "poisson", "hurdle", truncated_poisson),
  zero_case("count ~ cover + (1 | site)", "~ mined", "poisson", "hurdle", truncated_poisson),
  zero_case("count ~ mined + (1 | site)", "~ mined + cover", "negative_binomial", "hurdle", truncated_nbinom2)
))
