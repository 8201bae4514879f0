len.__module__ = "measures"
pause()
print(len.__module__)
