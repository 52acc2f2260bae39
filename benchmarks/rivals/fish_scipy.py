from scipy import optimize, stats

salmon, bass = stats.norm(20, 2), stats.norm(15, 2**0.5)


def log_odds(x):
    return salmon.logpdf(x) - bass.logpdf(x) - 0.6931471805599453


low, high = optimize.brentq(log_odds, -20, 15), optimize.brentq(log_odds, 15, 20)
print((salmon.cdf(high) - salmon.cdf(low)) / 3 + (bass.cdf(low) + bass.sf(high)) * 2 / 3)
