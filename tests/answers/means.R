# Writes means.json: means, slopes and adjusted comparisons by emmeans, ICC and R² by performance,
# and intervals for variance components by nlme and glmmTMB. It needs performance 0.12 or later.
source("tests/answers/common.R")
suppressMessages({ library(lmerTest); library(glmmTMB); library(emmeans); library(splines) })
emm_options(lmer.df = "satterthwaite", msg.interaction = FALSE, msg.nesting = FALSE)
set.seed(1)

figures <- function(grid, ...) {
  table <- as.data.frame(summary(grid, infer = TRUE, ...))
  table <- table[!is.na(table$SE), ]
  at <- match("SE", names(table))
  list(
    estimate = I(table[[at - 1]]), se = I(table$SE), lower = I(table[[at + 2]]),
    upper = I(table[[at + 3]]), pvalue = I(table$p.value)
  )
}
ask <- function(method, name, answer, ...) list(method = method, name = name, options = list(...), answer = answer)
grid_of <- function(fit, name, by, at) emmeans(fit, name, by = by, at = as.list(at))

means <- function(name, by = NULL, at = NULL, scale = "link") function(fit) {
  answer <- figures(grid_of(fit, name, by, at), type = scale)
  ask("means", name, answer[1:4], by = by, at = at, scale = scale)
}
slopes <- function(name, by = NULL) function(fit) {
  ask("slopes", name, figures(emtrends(fit, if (is.null(by)) ~1 else by, var = name, delta.var = 1e-4)), by = by)
}
compare <- function(name, by = NULL, pairs = "first", adjust = NULL, at = NULL, scale = "link") function(fit) {
  grid <- grid_of(fit, name, by, at)
  if (scale == "response") grid <- regrid(grid)
  method <- list(first = "trt.vs.ctrl", all = "revpairwise", "next" = "consec")[[pairs]]
  theirs <- if (is.null(adjust)) "none" else sub("dunnett", "mvt", adjust)
  answer <- figures(contrast(grid, method, adjust = theirs))
  ask("compare", name, answer, by = by, pairs = pairs, adjust = adjust, at = at, scale = scale)
}

means_case <- function(file, formula, ..., family = NULL, every = Inf, shares = TRUE) {
  data <- example(file)
  gaps <- seq_len(nrow(data)) %% every == 1 & is.finite(every)
  data$.row <- factor(seq_len(nrow(data)))
  arguments <- list(as.formula(formula), data = data[!gaps, ])
  law <- if (!is.null(family)) switch(family, gamma = Gamma("log"), negative_binomial = nbinom2, family)
  fit <- if (is.null(law)) do.call(lmer, arguments) else do.call(glmmTMB, c(arguments, list(family = law)))
  case <- list(
    data = file, formula = formula, family = family, leave_out_rows = I(which(gaps) - 1),
    asked = lapply(list(...), function(question) question(fit)),
    source = version_of("lme4", "glmmTMB", "emmeans", "performance")
  )
  if (shares) case$shares <- I(unname(c(
    performance::icc(fit)$ICC_adjusted, rev(unlist(performance::r2_nakagawa(fit)))
  )))
  if (!is.null(law)) {
    limits <- confint(fit)
    case$sd_limits <- unname(limits[startsWith(rownames(limits), "Std.Dev"), 1:2, drop = FALSE])
  }
  case
}

limits_case <- function(file, formula, fixed, ...) {
  control <- nlme::lmeControl(.relStep = 1e-3) # Its default step loses a correlation to round-off.
  found <- nlme::intervals(nlme::lme(fixed, example(file), control = control, ...), which = "var-cov")
  rows <- rbind(as.matrix(do.call(rbind, rev(found$reStruct))), found$sigma)
  list(data = file, formula = formula, limits = unname(rows[, c(1, 3)]), source = version_of("nlme"))
}

save_answers(name = "means", list(
  means_case(
    "ChickWeight.csv", "weight ~ Time * factor(Diet) + (Time | Chick)",
    means("Diet"), means("Diet", "Time", list(Time = c(4, 21))), slopes("Time", "Diet"),
    slopes("Time"), compare("Diet", pairs = "all", adjust = "tukey"),
    compare("Diet", adjust = "dunnett", at = list(Time = 21)),
    compare("Diet", pairs = "next", adjust = "holm")
  ),
  means_case(
    "Oats.csv", "yield ~ Variety * factor(nitro) + (1 | Block/Variety)", every = 7,
    means("Variety", "nitro"), means("nitro"), compare("nitro", "Variety", "all", "tukey"),
    compare("Variety", adjust = "dunnett"), compare("nitro", pairs = "all", adjust = "holm")
  ),
  means_case(
    "dietox.csv", "Weight ~ Cu * poly(Time, 2) + Evit + log(Start) + (1 | Pig)",
    means("Cu"), means("Cu", at = list(Time = c(2.5, 11), Evit = "Evit100")), slopes("Time", "Cu"),
    slopes("Start")
  ),
  means_case("dietox.csv", "Weight ~ Cu + factor(Pig) + Time + (1 | Time)", means("Cu"), compare("Cu"), shares = FALSE),
  means_case("dietox.csv", "Weight ~ Cu / factor(Litter) + Time + (1 | Pig)", means("Cu"), compare("Cu"), shares = FALSE),
  means_case("ChickWeight.csv", "weight ~ Time + (1 | Chick) + (1 | Time)", slopes("Time"), every = 9),
  means_case(
    "cbpp.csv", "cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)", family = "binomial",
    means("period"), means("period", scale = "response"), compare("period", scale = "response"),
    compare("period", pairs = "all", adjust = "tukey"),
    shares = FALSE # performance divides the errors' variance by the mean total, and we do not.
  ),
  means_case(
    "cbpp.csv", "incidence ~ factor(period) + offset(log(size)) + (1 | herd)", family = "poisson",
    means("period", scale = "response"), means("period", at = list(size = 1)), shares = FALSE
  ),
  means_case("epil.csv", "I(y > 4) ~ lbase + trt + (1 | subject)", family = "binomial", means("trt", scale = "response")),
  means_case("epil.csv", "y ~ lbase * trt + (1 | subject)", family = "poisson", slopes("lbase", "trt")),
  means_case("epil.csv", "y ~ lbase + trt + (1 | subject)", family = "negative_binomial", compare("trt", scale = "response")),
  means_case("Oats.csv", "yield ~ nitro + Variety + (1 | Block)", family = "gamma", means("Variety", scale = "response")),
  limits_case("sleepstudy.csv", "Reaction ~ Days + (Days | Subject)", Reaction ~ Days, random = ~ Days | Subject),
  limits_case("Oats.csv", "yield ~ nitro + (1 | Block/Variety)", yield ~ nitro, random = ~ 1 | Block / Variety),
  limits_case(
    "sleepstudy.csv", "Reaction ~ Days + (1 | Subject) + varExp(Days)", Reaction ~ Days,
    random = ~ 1 | Subject, weights = nlme::varExp(form = ~Days)
  )
))
