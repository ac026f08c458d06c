"""No common R package fits a censored mixed model, so its script carries the likelihood."""

FITTER = """\
# The likelihood by adaptive quadrature, of which one point is Laplace's approximation.
censored <- function(formula, data, limits, points) {
  parts <- lFormula(formula, data, control = lmerControl(check.nobs.vs.nRE = "ignore"))
  x <- parts$X; random <- parts$reTrms; y <- model.response(parts$fr)
  offset <- if (is.null(model.offset(parts$fr))) 0 else model.offset(parts$fr)
  side <- (y <= limits[1] + 1e-4 * sd(y)) - (y >= limits[2] - 1e-4 * sd(y))
  y <- ifelse(side > 0, limits[1], ifelse(side < 0, limits[2], y))
  p <- ncol(x); cluster <- random$flist[[1]]; q <- length(unlist(random$cnms))
  rule <- GHrule(points)
  grid <- as.matrix(expand.grid(rep(list(seq_len(points)), q)))
  u <- numeric(nrow(random$Zt))
  loss <- function(par) {
    sigma <- exp(par[p + 1]); root <- random$Lambdat
    root@x <- par[-seq_len(p + 1)][random$Lind]
    a <- root %*% random$Zt
    error <- function(u) c(y - offset - x %*% par[1:p]) / sigma - as.vector(u %*% a)
    density <- function(e) {
      ifelse(side == 0, dnorm(e, log = TRUE) - log(sigma), pnorm(side * e, log.p = TRUE))
    }
    for (step in 1:100) {
      e <- error(u)
      hazard <- exp(dnorm(e, log = TRUE) - pnorm(side * e, log.p = TRUE))
      weight <- ifelse(side == 0, 1, pmax(hazard * (hazard + side * e), 0))
      upper <- chol(tcrossprod(a %*% Diagonal(x = sqrt(weight))) + Diagonal(length(u)))
      slope <- as.vector(a %*% ifelse(side == 0, e, -side * hazard)) - u
      move <- as.vector(solve(upper, solve(t(upper), slope)))
      u <<- u + move
      if (max(abs(move)) < 1e-9) break
    }
    volume <- sum(log(diag(upper)))
    if (points == 1) return(volume + sum(u^2) / 2 - sum(density(error(u))))
    # The rows of each cluster's effects, in the order of the formula's terms.
    owner <- unlist(lapply(lengths(random$cnms), function(n) rep(1:nlevels(cluster), each = n)))
    place <- ave(owner, owner, FUN = seq_along)
    logs <- apply(grid, 1, function(k) {
      at <- u + as.vector(solve(upper, rule[k, "z"][place]))
      rowsum(density(error(at)), cluster) - rowsum(at^2, owner) / 2 +
        sum(log(rule[k, "w"]) + rule[k, "z"]^2 / 2)
    })
    top <- apply(logs, 1, max)
    volume - sum(top + log(rowSums(exp(logs - top))))
  }
  linear <- suppressMessages(lmer(formula, data, REML = FALSE))
  start <- c(fixef(linear), log_sigma = log(sigma(linear)), getME(linear, "theta") + 0.1)
  scale <- c(sqrt(diag(as.matrix(vcov(linear)))), 0.1, 0.1 * pmax(tail(start, -p - 1), 0.2))
  stats4::mle(
    function(par = start) loss(par), start = list(par = start),
    control = list(parscale = scale, reltol = 1e-10, maxit = 500)
  )
}
"""
