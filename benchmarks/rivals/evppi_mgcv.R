# The EVPPI of each input by Strong, Oakley and Brennan's regression, as R's voi package does it.
inputs <- read.csv("inputs.csv")
benefit <- read.csv("benefit.csv")
y <- benefit$new - benefit$old
evppi <- sapply(inputs, function(x) {
  fit <- fitted(mgcv::gam(y ~ te(x, bs = "cr")))
  mean(pmax(fit, 0)) - max(mean(fit), 0)
})
cat("{", paste0('"', names(evppi), '": ', evppi, collapse = ", "), "}\n")
