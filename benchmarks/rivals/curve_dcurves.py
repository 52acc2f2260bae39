import dcurves
import pandas as pd

thresholds = [step / 200 for step in range(1, 101)]
curves = dcurves.dca(pd.read_csv("patients.csv"), "cancer", ["risk"], thresholds=thresholds)
print(curves.groupby("model")["net_benefit"].agg(list).to_json())
