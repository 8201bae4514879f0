"""Sieves, factorises and counts with plain loops."""


def smallest_factors(limit):
    factors = list(range(limit))
    for n in range(2, int(limit**0.5) + 1):
        if factors[n] == n:
            for multiple in range(n * n, limit, n):
                if factors[multiple] == multiple:
                    factors[multiple] = n
    return factors


def totient(n, factors):
    result = n
    while n > 1:
        prime = factors[n]
        result -= result // prime
        while n % prime == 0:
            n //= prime
    return result


factors = smallest_factors(600_000)
print(sum(totient(n, factors) for n in range(2, len(factors))))
