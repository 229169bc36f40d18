from tests.web.console.conftest import fill, press


def test_the_playground_marks_the_text_and_says_why_not(console):
    tab = console("playground")
    fill(tab, text="I hate the gym. I need a new tent.", why_not="gym", viewer="finch")
    press(tab, "Show the ads")
    assert "tent" in tab.inner_text("mark.want")
    assert "gym" in tab.inner_text("mark.avoid")
    assert "ruled out" in tab.inner_text("#why-not")
    assert tab.locator(".columns h2").all_inner_texts() == ["Default", "BCCA", "PCA"]
    assert "Dutch oven" in console("playground?post=sunday-bread").inner_text(".columns")
