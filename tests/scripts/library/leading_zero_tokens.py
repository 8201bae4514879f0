# tokenize leaves a number with leading zeros for the parser to refuse.
import io
import tokenize

for source in "007", ".[0526]", "0_1 + 1":
    print([(tokenize.tok_name[it.type], it.string) for it in tokenize.generate_tokens(io.StringIO(source).readline)])
