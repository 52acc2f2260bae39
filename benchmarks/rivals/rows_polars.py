import sys

import polars as pl

LOSS = {"feed": [0, 1, 9], "walk": [2, 0, 7], "flee": [5, 6, 0], "wait": [2.5, 2.5, 2.5]}

cat, dog, fox = pl.col("cat"), pl.col("dog"), pl.col("fox")
losses = {
    name: (a * cat + b * dog + c * fox) / (cat + dog + fox) for name, (a, b, c) in LOSS.items()
}
action = pl
for name in LOSS:
    action = action.when(pl.col(name) <= pl.col("expected_loss") + 1e-12).then(pl.lit(name))
(
    pl.scan_csv("rows.csv")
    .with_columns(**losses)
    .with_columns(expected_loss=pl.min_horizontal(*LOSS))
    .select("id", "cat", "dog", "fox", action.alias("action"), "expected_loss")
    .sink_csv(sys.stdout.buffer)
)
