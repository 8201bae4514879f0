"""Host objects, classes and modules."""


def test_attributes_are_copied_or_live():
    same([account.owner, account.deposit(5), account.balance], ["Noor", 15, 15])


def test_what_no_policy_names_is_missing():
    for name in ("pin", "_secret", "close", "constructor", "__proto__"):
        with raises(AttributeError, f"'Account' object has no attribute '{name}'"):
            getattr(account, name)


def test_a_listed_name_that_is_no_method_cannot_be_called():
    for name in ("absent", "pin"):
        with raises(AttributeError, f"the host object has no method '{name}'"):
            getattr(mislisted, name)()


def test_a_method_is_no_attribute():
    with raises(AttributeError, "'Account' object has no attribute 'close'"):
        mislisted.close


def test_an_object_cannot_be_changed():
    with raises(AttributeError, "cannot change attribute 'owner' of a host object"):
        account.owner = "Kai"


def test_an_error_of_a_method_keeps_its_class():
    with raises(ValueError, "negative deposit"):
        account.deposit(-1)


async def test_a_method_may_be_async():
    same(await account.statement(), "Noor: 10")


def test_an_unwrapped_result_is_refused_with_its_place():
    with raises(TypeError, "cannot pass the value[0] to the sandbox: its ", "Account; wrap it in "):
        account.twin()


def test_a_result_that_contains_itself_is_refused():
    with raises(ValueError, "cannot pass the value[0] to the sandbox: it contains itself"):
        ring()


def test_the_host_gets_its_own_object_back():
    assert is_the_account(account) and not is_the_account(Account("Kai"))


def test_a_class_makes_instances_under_its_policies():
    made = Account("Kai")
    same([made.owner, made.deposit(1), hasattr(made, "balance"), type(made) is Account], ["Kai", 11, False, True])
    same([Account.CURRENCY, Account.bank()], ["EUR", "Alpine"])


def test_a_class_shows_no_method_of_instances():
    with raises(AttributeError, "type object 'Account' has no attribute 'deposit'"):
        Account.deposit


def test_a_class_needs_init():
    with raises(TypeError, "cannot create 'Vault' instances"):
        Vault()


def test_a_module_shows_its_public_names():
    import kit.text

    same([kit.LIMIT, kit.text.shout("a")], [3, "A"])
    with raises(AttributeError, "module 'kit' has no attribute '_token'"):
        kit._token
    with raises(ModuleNotFoundError, "No module named 'kit.absent'; 'kit' is not a package"):
        import kit.absent


def test_a_factory_must_give_a_module():
    with raises(TypeError, "the host's factory for the module 'broken' must give an ExternalModule"):
        import broken
