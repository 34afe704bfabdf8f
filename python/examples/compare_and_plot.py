"""From a DataFrame to a comparison of models and a plot of one learner's mastery.

    python compare_and_plot.py LOG.csv mastery.png

In a clone, data/demo/forget_se.csv.gz is such a log.
"""

import sys

import matplotlib.pyplot as plt
import pandas as pd

import cldkt

log, picture = sys.argv[1:]
df = pd.read_csv(log)

comparison = cldkt.compare(df, models=["dkt", "cldkt-plus"], fold=1)
print(comparison[["protocol", "auc", "against_best_low", "against_best_high"]])

model = cldkt.train(df)
learner = df["user_id"].iloc[0]
steps = model.mastery(df, steps=True, learner=learner)

skill = "skill_name" if "skill_name" in steps else "skill_id"
curves = steps.pivot_table(index="step", columns=skill, values="mastery")
axes = curves.plot(ylim=(0, 1), xlabel="Answers", ylabel="Mastery", title=f"Learner {learner}")
axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.savefig(picture, bbox_inches="tight")
