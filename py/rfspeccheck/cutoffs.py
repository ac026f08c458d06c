"""Every hand-set number that can decide a verdict, with its reason."""

VAST_LOGIT_SD = 5  # Beyond it most clusters never change their response, and Laplace fails.
