# ask() pauses the program until you answer with a Python literal.
rate = ask("What is the rate of tax?", example=0.2)
print(f"You said {rate!r}")
[round(price * (1 + rate), 2) for price in (10, 25.5)]
