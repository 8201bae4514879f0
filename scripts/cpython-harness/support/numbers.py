"""Number literals with underscores in right and wrong places."""

VALID_UNDERSCORE_LITERALS = """
    0_0 7_3 2_000_000 0b10_01 0b_1 0xa_b_c 0x_e 0o7_1 0o_3 3_0.2_5 3_0.2e3 3_0e2_0 5e1_1 .2_5 .2_5e2 2_0j 2_0.5j
    2_0e1_0j .2_5j (1_0+2_5j) (.2_5j)
""".split()  # noqa: SIM905
INVALID_UNDERSCORE_LITERALS = """
    7_ 73_ 2.5j_ 0x_ 0b1_ 0xe_ 0o3_ 2e2_ 0_b1 0_xe 0_o3 0_7 09_99 7__3 0.2__5 0b10__01 0xa__b 0x__e 0o7__1 2e1__0
    2_.5 2_.5j 2._5 2._5j ._5 2.5e+_1 2.5_j 2.5e5_j 2_e1 2.5_e1 2e_1 2.5e_1j (1+2.5_j_) (1+2.5_j)
""".split()  # noqa: SIM905
