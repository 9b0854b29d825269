import ferromars

DAWDLER = """wait djn wait, #6000

throw add #3044, bomb
mov bomb, @bomb
jmp throw
bomb dat 0, 0
"""


def test_a_source_is_explained_in_its_own_labels():
    stone = ferromars.assemble("add #3364, 3\nmov 2, @2\njmp -2")
    found = ferromars.explain(DAWDLER, [stone])
    assert (found.causes[0].part, found.causes[0].harm) == ("wait", "caught")
    assert [part["part"] for part in found.parts] == ["wait", "throw", "bomb"]
    assert found.score == ferromars.score(ferromars.assemble(DAWDLER), [stone]).score


def test_a_warrior_is_explained_by_its_instructions():
    duck, imp = ferromars.assemble("jmp 0"), ferromars.assemble("mov 0, 1")
    found = ferromars.explain(duck, [imp], rounds=20)
    assert found.strategies == ["imp"]
    assert (found.causes[0].part, found.causes[0].points) == ("line 1", 200)


def test_tune_tries_code():
    source = "how equ nop\nadd #4, 3\nhow 2, @2\njmp -2"
    found = ferromars.tune(source, {"how": ["nop", "mov"]}, rules="nano", budget=8000)
    assert found.best.values == {"how": "mov"}
