"""Summarises sales by region, product and customer."""

import sys

import numpy as np
import pandas as pd

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
rng = np.random.default_rng(0)

sales = pd.DataFrame(
    {
        "region": rng.choice(np.array(["north", "south", "east", "west"], dtype=object), ROWS),
        "product": rng.choice(np.array([f"item {number}" for number in range(200)], dtype=object), ROWS),
        "customer": rng.integers(0, ROWS // 10, ROWS),
        "units": rng.integers(1, 20, ROWS),
        "price": rng.random(ROWS).round(2) * 100,
    }
)
sales["revenue"] = sales["units"] * sales["price"]
print(sales.groupby("region")["revenue"].agg(["sum", "mean", "median", "std", "count"]).round(2))
products = sales.groupby(["region", "product"]).agg(revenue=("revenue", "sum"), buyers=("customer", "nunique"))
print(products.sort_values("revenue").groupby("region").tail(2).round(2))
customers = sales.groupby("customer")["revenue"]
sales["share"] = sales["revenue"] / customers.transform("sum")
sales["running"], sales["place"] = customers.cumsum(), customers.rank(ascending=False)
print(sales.loc[customers.idxmax()].describe().round(2))
print(sales.pivot_table("units", "product", "region", "sum", fill_value=0).head())
print(pd.crosstab(sales["region"], sales["units"] > 10, normalize="index").round(3))
print(sales.groupby("product").apply(lambda part: part["revenue"].sum() / part["units"].sum()).nlargest(3).round(2))
