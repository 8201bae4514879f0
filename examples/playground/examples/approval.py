# refund() waits for your approval. You can also save a dump,
# reload the page, load the dump and decide then.
for order in list_orders():
    if order["count"] > 3:
        try:
            print(await refund(order["id"], reason="too many"))
        except PermissionError as refusal:
            print(refusal)
