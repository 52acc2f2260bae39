"""The same problem as an influence diagram."""

import numpy as np
import pyagrum as gum

prior, likelihood, loss = (np.load(f"{name}.npy") for name in ("prior", "likelihood", "loss"))
diagram = gum.InfluenceDiagram()
diagram.addChanceNode(gum.RangeVariable("state", "", 0, len(prior) - 1))
diagram.addChanceNode(gum.RangeVariable("seen", "", 0, len(likelihood) - 1))
diagram.addDecisionNode(gum.RangeVariable("action", "", 0, len(loss) - 1))
diagram.addUtilityNode(gum.LabelizedVariable("utility", "", 1))
for arc in ("state seen", "seen action", "state utility", "action utility"):
    diagram.addArc(*arc.split())
diagram.cpt("state").fillWith(prior.tolist())
diagram.cpt("seen").fillWith(likelihood.T.ravel().tolist())
diagram.utility("utility").fillWith((-loss).ravel().tolist())
solver = gum.ShaferShenoyLIMIDInference(diagram)
solver.makeInference()
print(-solver.MEU()["mean"])
