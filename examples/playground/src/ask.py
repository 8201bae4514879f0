def ask(*args: object, **kwargs: object) -> object:
    """Shows its arguments to the person at the page, and returns the Python literal that they type."""
    import ast

    shown = ", ".join([*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())])
    problem = ""
    while True:
        typed = ask_for_text(f"ask({shown[:2000]})", problem)
        try:
            return ast.literal_eval(typed)
        except (SyntaxError, ValueError):
            problem = f"{typed[:80] or 'Nothing'} is not a Python literal. Text needs quotes."
