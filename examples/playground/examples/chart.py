# Drop a CSV file on the page, or use the sample.
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

added = [path for path in Path().glob("*.csv") if path.name != "sample.csv"]
table = pd.read_csv(added[-1] if added else "sample.csv", index_col=0)

table.select_dtypes("number").plot(marker="o", figsize=(6, 3.5), grid=True)
plt.show()
table.describe().round(1)
