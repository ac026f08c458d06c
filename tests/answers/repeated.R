# Writes repeated.json: repeated-measures fits by mmrm, with marginal means by emmeans.
source("tests/answers/common.R")
suppressMessages(library(mmrm))
emmeans::emm_options(msg.interaction = FALSE)

# `gaps` are 0-based rows that are left out, so that people miss visits and come back.
mmrm_case <- function(file, formula, kind, visit, subject, compare = NULL, reml = TRUE,
                      weights = NULL, gaps = integer(), joint = NULL, by = NULL) {
  data <- example(file)
  data <- data[!(seq_len(nrow(data)) - 1) %in% gaps, ]
  levels <- if (is.factor(data[[visit]])) visit else ".visit"
  data[[levels]] <- factor(data[[visit]])
  data$.subject <- factor(data[[subject]])
  each <- if (is.null(by)) "" else paste0(by, "/")
  fit <- do.call(mmrm, list(
    as.formula(sprintf("%s + %s(%s | %s.subject)", formula, kind, levels, each)),
    data = data, reml = reml,
    weights = if (!is.null(weights)) data[[weights]]
  ))
  case <- list(
    data = file, formula = formula,
    correlation = sprintf("%s(%s | %s%s)", kind, visit, each, subject),
    reml = reml, weights = weights, leave_out_rows = I(gaps), loglik = c(logLik(fit)),
    n_parameters = length(coef(fit)) + component(fit, "n_theta"),
    normalized = ends(residuals(fit, type = "normalized")),
    satterthwaite = t_tests(coef(summary(fit))), source = version_of("mmrm", "emmeans")
  )
  if (!is.null(by)) case$covariance <- as.matrix(Matrix::bdiag(VarCorr(fit)))
  else if (kind != "ar1") case$covariance <- unname(VarCorr(fit))
  if (!is.null(compare)) case$compare <- differences(fit, compare[1], compare[2])
  if (!is.null(joint)) {
    test <- df_md(fit, diag(length(coef(fit)))[joint, ])
    case$joint <- list(
      columns = joint - 1, robust = FALSE, f = test$f_stat, df1 = test$num_df, df2 = test$denom_df
    )
  }
  case
}

trial <- function(kind, ...) mmrm_case(
  "BtheB.csv", "bdi ~ baseline + treatment * visit", kind, "visit", "subject",
  compare = c("treatment", "visit"), joint = 7:9, ...
)
sleep <- function(kind, ...) mmrm_case(
  "sleepstudy.csv", "Reaction ~ Days", kind, "Days", "Subject", gaps = seq(3, 179, by = 13), ...
)
kinds <- c("us", "cs", "csh", "toep", "ar1h", "ar1")

save_answers(name = "repeated", c(
  lapply(kinds, trial, gaps = c(3, 8, 15, 41, 100, 101, 200)),
  lapply(kinds, trial, gaps = c(3, 8, 15, 41, 100, 101, 200), by = "treatment"),
  lapply(setdiff(kinds, "us"), sleep),
  list(
    trial("us", reml = FALSE),
    trial("toep", reml = FALSE),
    trial("csh", weights = "baseline"),
    mmrm_case("dietox.csv", "Weight ~ Cu + factor(Time)", "ar1h", "Time", "Pig")
  )
))
